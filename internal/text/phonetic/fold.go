package phonetic

// A letterSet has a bit for each of the letters a to z, and one for the edge of the word.
type letterSet uint32

const (
	wordEdge   letterSet = 1
	letterA    letterSet = 1 << ('a' % 32)
	letterE    letterSet = 1 << ('e' % 32)
	letterH    letterSet = 1 << ('h' % 32)
	letterI    letterSet = 1 << ('i' % 32)
	letterO    letterSet = 1 << ('o' % 32)
	letterY    letterSet = 1 << ('y' % 32)
	letters    letterSet = 1<<27 - 2
	vowels               = letterA | letterE | letterI | letterO | 1<<('u'%32)
	labials    letterSet = 1<<('b'%32) | 1<<('p'%32) | 1<<('v'%32) | 1<<('w'%32)
	consonants           = letters &^ vowels
	noVowel              = consonants | wordEdge
)

// has takes a letter, or 0 for the edge of the word.
func (s letterSet) has(c byte) bool { return s>>(c%32)&1 != 0 }

// A fold rewrites one way of spelling a sound. If after or before is set, the
// letter on that side must be in it.
type fold struct {
	from, to      string
	after, before letterSet
}

// folds lists the rewrites by their first letter. The first that fits is made,
// and reading goes on behind it. In the result c is the ch of chai, and ch its aspirate.
var folds = [...][]fold{
	'a': {
		{from: "ai", to: "e", before: consonants &^ letterY},
		{from: "ayi", to: "e", before: consonants},
		{from: "aee", to: "ai"},
		{from: "ayee", to: "ai"},
		{from: "ae", to: "e", after: consonants},
		{from: "aye", to: "e", after: consonants},
		{from: "au", to: "o"},
		{from: "aw", to: "o", before: noVowel},
		{from: "avd", to: "od"},
		{from: "arh", to: "ad", before: wordEdge}, // garh
	},
	'b': { // an h colours the vowels around it
		{from: "bahen", to: "bahan"},
		{from: "bahin", to: "bahan"},
		{from: "bhen", to: "bahan"},
	},
	'c': {
		{from: "chh", to: "ch", after: wordEdge},
		{from: "chh", to: "c"},
		{from: "ch", to: "c"},
		{from: "ce", to: "s", before: wordEdge},
		{from: "c", to: "s", before: letterE | letterI | letterY},
		{from: "c", to: "k"},
	},
	'd': {{from: "dh", to: "d", after: letters}},
	'e': {
		{from: "eey", to: "i"},
		{from: "ee", to: "i"},
		{from: "ea", to: "i", before: letters},
		{from: "ehe", to: "aha", after: letters, before: consonants},
		{from: "eh", to: "ah", after: letters, before: letters},
		{from: "eh", to: "e", before: wordEdge},
		{from: "eo", to: "io", before: wordEdge},
		{from: "ei", to: "e"},
		{from: "ey", to: "e", before: noVowel},
	},
	'g': {
		{from: "gh", to: "g", after: letters},
	},
	'h': {
		{from: "hai", to: "he", after: wordEdge},
		{from: "hum", to: "ham", after: wordEdge},
	},
	'i': {
		{from: "ight", to: "et"},
		{from: "iy", to: "i"},
	},
	'j': {{from: "jh", to: "j", after: letters}},
	'k': {{from: "ksh", to: "s", after: wordEdge}},
	'l': {{from: "lark", to: "ladk"}},
	'm': {
		{from: "mai", to: "me", after: wordEdge},
		{from: "m", to: "n", after: letters, before: labials},
	},
	'n': {
		{from: "ndh", to: "nth"}, // Tamil indha and intha; it also parts gandhi from gandi
		{from: "ngk", to: "ng"},
	},
	'o': {
		{from: "oo", to: "u"},
		{from: "oa", to: "o"},
		{from: "oy", to: "oi", before: noVowel},
		{from: "oh", to: "o", before: wordEdge},
		{from: "ou", to: "o"},
		{from: "ow", to: "o", before: noVowel},
		{from: "osr", to: "osd"}, // the flap is typed both ways
		{from: "osar", to: "osd"},
		{from: "onsd", to: "osd"},
		{from: "onsad", to: "osd"},
		{from: "onsr", to: "osd"},
	},
	'p': {{from: "ph", to: "f"}},
	'q': {{from: "q", to: "k"}},
	's': {
		{from: "sh", to: "s"},
		{from: "sion", to: "san"},
	},
	't': {
		{from: "tch", to: "c"},
		{from: "thth", to: "th"},
		{from: "tion", to: "san"},
		{from: "ture", to: "car"},
		{from: "trtr", to: "tr"},
	},
	'w': {{from: "w", to: "v"}},
	'x': {
		{from: "xx", to: "ksks", after: wordEdge}, // xxx is not kaash
		{from: "xx", to: "ks"},
		{from: "x", to: "ks"},
	},
	'y': {
		{from: "yah", to: "ye", after: wordEdge, before: wordEdge},
		{from: "ye", to: "e", after: wordEdge, before: letters &^ letterH},
		{from: "y", to: "", after: letters, before: letterE | letterI},
		{from: "y", to: "i", after: consonants, before: noVowel},
	},
	'z': {
		{from: "zh", to: "l"},
		{from: "z", to: "j"},
	},
}

// squeeze cuts runs of a letter to one, in place. It leaves two of e, o, h
// and x, which have folds of their own.
func squeeze(latin []byte) []byte {
	const meantDouble = letterE | letterO | letterH | 1<<('x'%32)
	n := 0
	for _, c := range latin {
		if n == 0 || c != latin[n-1] || meantDouble.has(c) && (n == 1 || c != latin[n-2]) {
			latin[n] = c
			n++
		}
	}
	return latin[:n]
}

// appendFolded appends latin with one spelling for each sound, and no sound twice in a row.
func appendFolded(dst, latin []byte) []byte {
	var previous, written byte
	for len(latin) > 0 {
		from, to := firstFold(previous, latin)
		for i := range len(to) {
			if to[i] != written {
				written = to[i]
				dst = append(dst, written)
			}
		}
		previous, latin = latin[from-1], latin[from:]
	}
	return dst
}

// firstFold returns how many letters at the start of latin make a sound, and how it is spelt.
func firstFold(previous byte, latin []byte) (int, string) {
	const alphabet = "abcdefghijklmnopqrstuvwxyz"
	letter := latin[0] - 'a'
	for i := range folds[latin[0]] {
		if f := &folds[latin[0]][i]; f.starts(latin) && f.fits(previous, latin[len(f.from):]) {
			return len(f.from), f.to
		}
	}
	return 1, alphabet[letter : letter+1]
}

// starts is bytes.HasPrefix without the call, which would cost more than the comparison.
func (f *fold) starts(latin []byte) bool {
	for i := 1; i < len(f.from); i++ {
		if i >= len(latin) || latin[i] != f.from[i] {
			return false
		}
	}
	return true
}

func (f *fold) fits(previous byte, rest []byte) bool {
	var next byte
	if len(rest) > 0 {
		next = rest[0]
	}
	return (f.after == 0 || f.after.has(previous)) && (f.before == 0 || f.before.has(next))
}
