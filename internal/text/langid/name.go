package langid

import "strings"

// Name words a tag for a reader.
func (tag Tag) Name() string {
	switch tag {
	case English:
		return "English"
	case Hindi:
		return "Hindi (Devanagari)"
	case HindiLatin:
		return "Hindi (Latin)"
	case Tamil:
		return "Tamil (Tamil script)"
	case TamilLatin:
		return "Tamil (Latin)"
	case Malayalam:
		return "Malayalam (own script)"
	case MalayalamLatin:
		return "Malayalam (Latin)"
	case Unknown:
		return "no words"
	}
	return "other (" + strings.TrimPrefix(string(tag), "und-") + ")"
}
