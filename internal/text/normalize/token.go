package normalize

import "github.com/tameez/tameez/internal/text/lexicon"

// Kind is what a token is.
type Kind uint8

// The kinds of token.
const (
	Word Kind = iota
	Number
	Emoji
	Punct
	URL
	Mention
)

// Marks records how a token was written before it was normalised.
type Marks uint8

// The marks, one bit each.
const (
	Upper     Marks = 1 << iota // two or more letters, all capitals
	Title                       // a capital first, and not Upper
	Elongated                   // one character three or more times running
	Disguised                   // a disguise was undone
	Hashtag                     // a hashtag, or a word of one
)

// Token is one unit of a normalised text.
type Token struct {
	Text       string
	Start, End int // bytes of the original
	Kind       Kind
	Marks      Marks
	Allowed    bool          // the word is on the user's allow-list
	Term       *lexicon.Term // the single-word term that it matches, or nil
}
