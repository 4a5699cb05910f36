// Package langid names the language of each word of a comment, and of the whole.
package langid

// A Tag is a BCP 47 language tag. Besides the constants below, a word in any
// other script is "und-" and its script, such as "und-Beng".
type Tag string

// The languages that Identify tells apart.
const (
	English        Tag = "en"
	Hindi          Tag = "hi"
	HindiLatin     Tag = "hi-Latn"
	Tamil          Tag = "ta"
	TamilLatin     Tag = "ta-Latn"
	Malayalam      Tag = "ml"
	MalayalamLatin Tag = "ml-Latn"
	Unknown        Tag = "und"
)

// A Result holds the languages of one comment.
type Result struct {
	Language Tag
	Words    []Tag
	Mixing   float64
}

// Identify takes the lower-case words of one comment, in order.
func Identify(words []string) Result {
	result := Result{Language: Unknown, Words: make([]Tag, len(words))}
	for i, word := range words {
		result.Words[i] = Unknown
		for _, r := range word {
			switch script := Script(r); script {
			case "":
				continue
			case "Latn":
				result.Words[i] = English
			case "Deva":
				result.Words[i] = Hindi
			case "Taml":
				result.Words[i] = Tamil
			case "Mlym":
				result.Words[i] = Malayalam
			default:
				result.Words[i] = Tag("und-" + script)
			}
			result.Language = result.Words[i]
			break
		}
	}
	return result
}
