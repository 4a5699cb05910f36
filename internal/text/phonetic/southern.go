package phonetic

// The letters that only the southern scripts have.
const (
	alveolarN = '\u0929' // ன
	hardR     = '\u0931' // ற, റ
	zha       = '\u0934' // ழ, ഴ
)

// withHalfU adds the vowel that ends a Malayalam word written without one, as
// in ithu and aanu. Loans, which end in other consonants, are typed without it.
func (w word) withHalfU() []rune {
	last := len(w.sounds) - 1
	switch s := w.at(last); {
	case s == 'त', s == 'ण', s == 'ट', s == 'व', s == w.at(last-1) && (s == 'न' || s == 'क' || s == 'च' || s == 'ञ'):
		return append(w.sounds, halfU)
	}
	return w.sounds
}

// spellSouthern spells sound i of a word in Malayalam, Telugu or Kannada, and
// the sounds that Tamil types as they do.
func (w word) spellSouthern(i int) spelling {
	s, before, after := w.sounds[i], w.at(i-1), w.at(i+1)
	switch s {
	case nasal:
		if isConsonant(after) && after < 'प' {
			return spelling{"n", "m", 20}
		}
		return spelling{usual: "m"}
	case 'आ':
		if i > 1 || i == 1 && after == edge {
			return spelling{"a", "aa", 20}
		}
		return spelling{"aa", "a", 50}
	case 'ई':
		return spelling{"ee", "i", 30}
	case 'ऊ':
		return spelling{"oo", "u", 40}
	case 'ए':
		return spelling{"e", "ae", 8}
	case 'व':
		if isConsonant(before) {
			return spelling{"v", "w", 40}
		}
		return spelling{usual: "v"}
	case 'ङ', 'ञ':
		return w.spellBackNasal(i)
	case 'च':
		if after == 'च' || after == 'छ' {
			return spelling{"", "c", 15}
		}
	case 'त':
		if after == 'त' || after == 'थ' {
			return spelling{"", "t", 25}
		}
		if w.script != tamil && w.script != malayalam {
			return spelling{"t", "th", 40}
		}
		return spelling{"th", "t", 12}
	case 'ट':
		if w.script == malayalam && (isVowel(before) || before == 'ण') && after != s {
			return spelling{"d", "t", 12}
		}
	case hardR:
		if w.script == malayalam && (before == s || after == s || before == 'न') { // pattum, ente
			return spelling{usual: "t"}
		}
	case 'प':
		if w.script == malayalam && before == 'म' {
			return spelling{"b", "p", 40}
		}
	case zha:
		if w.script == malayalam {
			return spelling{"zh", "y", 5}
		}
	}
	if s == after {
		return w.spellDoubled(i)
	}
	return spellings[s-devanagari]
}

// spellBackNasal types ng and nj, which are plain n before another consonant.
func (w word) spellBackNasal(i int) spelling {
	switch {
	case isConsonant(w.at(i + 1)):
		if w.at(i+1) == w.sounds[i] {
			return spelling{}
		}
		return spelling{usual: "n"}
	case w.sounds[i] == 'ङ':
		return spelling{usual: "ng"}
	case w.script == tamil:
		return spelling{"gn", "ny", 40}
	}
	return spelling{usual: "nj"}
}

// spellTamil spells sound i of a Tamil word. The script does not mark voicing:
// a stop is voiced after a nasal, and mostly when it stands alone inside a word.
func (w word) spellTamil(i int) spelling {
	s, before, after := w.sounds[i], w.at(i-1), w.at(i+1)
	nasalised := before == 'ङ' || before == 'ञ' || before == 'ण' || before == 'न' || before == alveolarN || before == 'म'
	lone := isVowel(after) && (isVowel(before) || before == 'र' || before == 'ल' || before == 'ळ' || before == 'य' || before == zha)
	switch {
	case s == 'क' && nasalised:
		return spelling{"g", "k", 8}
	case s == 'क' && lone:
		return spelling{"g", "k", 35}
	case s == 'क' && before == edge:
		return spelling{"k", "g", 6}
	case s == 'च' && before == 'ञ':
		return spelling{"j", "ch", 12}
	case s == 'च' && before != s && after != s && before != 'ट':
		return spelling{"s", "ch", 12}
	case s == 'ट' && before != s && isVowel(after):
		return spelling{"d", "t", 10}
	case s == 'त' && (nasalised || lone):
		return spelling{"th", "dh", 35}
	case s == 'प' && before == visarga:
		return spelling{"f", "ph", 10}
	case s == 'प' && (nasalised || lone):
		return spelling{"b", "p", 35}
	case s == 'प' && before == edge:
		return spelling{"p", "b", 8}
	case s == 'य' && !isVowel(after) && after != s && isVowel(before): // naai, poi
		return spelling{"i", "y", 30}
	case s == visarga:
		return spelling{}
	case s == hardR && after == s:
		return spelling{"t", "", 15}
	case s == hardR && before == alveolarN:
		return spelling{"dr", "r", 40}
	}
	return w.spellSouthern(i)
}
