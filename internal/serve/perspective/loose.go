package perspective

import (
	"bytes"
	"encoding/hex"
)

// tighten makes JSON of the looser form that Google's parser took and Perspective's own examples
// used: bare keys, single quotes, line breaks within strings, and a comma before the end.
func tighten(loose []byte) []byte {
	out := make([]byte, 0, len(loose)+len(loose)/8)
	for len(loose) > 0 {
		switch b := loose[0]; {
		case b == '"' || b == '\'':
			out, loose = appendString(out, loose[1:], b)
		case isBare(b):
			end := 1
			for end < len(loose) && isBare(loose[end]) {
				end++
			}
			bare := loose[:end]
			if loose = loose[end:]; next(loose) == ':' {
				out = append(append(append(out, '"'), bare...), '"')
			} else {
				out = append(out, bare...)
			}
		default:
			if loose = loose[1:]; b != ',' || next(loose) != '}' && next(loose) != ']' {
				out = append(out, b)
			}
		}
	}
	return out
}

func isBare(b byte) bool {
	return b == '_' || b >= '0' && b <= '9' || b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z'
}

// next gives the first byte that is not white space, or zero.
func next(text []byte) byte {
	if text = bytes.TrimLeft(text, " \t\r\n"); len(text) == 0 {
		return 0
	}
	return text[0]
}

// appendString copies a string up to its closing quote, and gives what follows.
func appendString(out, text []byte, quote byte) (_, rest []byte) {
	out = append(out, '"')
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b == quote:
			return append(out, '"'), text[i+1:]
		case b == '\\' && i+1 < len(text):
			if i++; text[i] != '\'' {
				out = append(out, '\\')
			}
			out = append(out, text[i])
		case b == '"':
			out = append(out, `\"`...)
		case b < ' ':
			out = hex.AppendEncode(append(out, `\u00`...), text[i:i+1])
		default:
			out = append(out, b)
		}
	}
	return out, nil
}
