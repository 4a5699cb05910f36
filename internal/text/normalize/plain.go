package normalize

// isPlainWord reports whether a chunk is one word that no step but the lexicon changes:
// lower-case Latin or composed Indic letters, with nothing three times running.
// Most chunks are, and they skip decoding.
func (n *Normalizer) isPlainWord(chunk string) bool {
	if chunk == "" || n.steps.MaxRepeat == 1 {
		return false
	}
	if chunk[0] == 0xe0 {
		return !n.steps.Transliterate && isPlainIndic(chunk)
	}
	var last, beforeLast byte
	for i := range len(chunk) {
		b := chunk[i]
		if b-'a' > 'z'-'a' || b == last && last == beforeLast {
			return false
		}
		last, beforeLast = b, last
	}
	return true
}

func isPlainIndic(chunk string) bool {
	var last, beforeLast rune
	for ; len(chunk) >= 3; chunk = chunk[3:] {
		r := rune(chunk[1]&0x3f)<<6 | rune(chunk[2]&0x3f)
		if chunk[0] != 0xe0 || chunk[1]&0xc0 != 0x80 || chunk[2]&0xc0 != 0x80 || !isIndic(r) {
			return false
		}
		if !isSettled(r, last) || r == last && last == beforeLast {
			return false
		}
		last, beforeLast = r, last
	}
	return chunk == ""
}

// isSettled reports whether r is an Indic letter or sign that NFC leaves alone after last.
func isSettled(r, last rune) bool {
	const firstVowelSign = 0x3e
	switch place := r % 0x80; indicRoles[place] {
	case base:
		return r != '\u0a33' && r != '\u0a36' // Gurmukhi letters that decompose
	case sign:
		return place < firstVowelSign || last%0x80 < firstVowelSign // two vowel signs may compose
	}
	return r >= 'ൺ' // a chillu
}
