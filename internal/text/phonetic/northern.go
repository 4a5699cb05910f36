package phonetic

// silenceSchwas marks the schwas that Hindi and its neighbours do not speak:
// the last, and from right to left each that has a lone consonant and a spoken
// vowel on both sides.
func (w word) silenceSchwas() {
	last := len(w.sounds) - 1
	if last > 1 && w.sounds[last] == schwa {
		w.sounds[last] = silent
	}
	for i := last - 2; i > 1; i-- {
		if w.sounds[i] == schwa && isConsonant(w.at(i+1)) && isVowel(w.at(i+2)) &&
			(isVowel(w.at(i-2)) || w.at(i-2) == nasal) {
			w.sounds[i] = silent
		}
	}
}

// spellNorthern spells sound i of a word in Devanagari, Bengali, Gurmukhi,
// Gujarati or Oriya.
func (w word) spellNorthern(i int) spelling {
	s, before, after := w.sounds[i], w.at(i-1), w.at(i+1)
	switch s {
	case schwa:
		if w.script == bengali {
			return spelling{"a", "o", 60}
		}
		if after == 'ह' && w.at(i+2) == silent { // yeh, pehle
			return spelling{"a", "e", 40}
		}
		if i == 1 && (after == nasal || after == 'म') { // hum, lund
			return spelling{"a", "u", 15}
		}
		if i == 1 && isConsonant(after) { // nhi, kr, rha
			return spelling{"a", "", 20}
		}
		return spelling{"a", "", 8}
	case silent:
		if after == edge && isConsonant(w.at(i-2)) && (before == 'य' || before == 'र' || before == 'व') {
			return spelling{"a", "", 30} // satya, mitra
		}
	case nasal:
		return w.spellNasal(i)
	case 'आ':
		if after == edge && i > 0 || i > 1 {
			return spelling{"a", "aa", 8}
		}
		if i == 0 || len(w.sounds) == 4 && w.sounds[3] == silent { // aap, baat
			return spelling{"aa", "a", 35}
		}
	case 'ई':
		if after == edge || after == nasal {
			return spelling{"i", "ee", 3}
		}
	case 'ऐ':
		if i == 1 && before == 'ह' && len(w.sounds) <= 3 { // hai, hain
			return spelling{"ai", "", 25}
		}
	case 'ए':
		if isVowel(before) {
			return spelling{"ye", "e", 35}
		}
	case 'च':
		if after == 'च' || after == 'छ' { // bacha, accha
			return spelling{"c", "", 45}
		}
	case 'छ':
		if before == 'च' || after == silent { // kuch
			return spelling{"ch", "chh", 30}
		}
	case 'ज':
		if after == 'ञ' {
			return spelling{usual: "g"}
		}
	case 'ञ':
		if before == 'ज' {
			return spelling{usual: "y"}
		}
	case 'व':
		if i == 0 && (after == 'आ' || after == 'ओ' || after == schwa) || isConsonant(before) || before == silent {
			return spelling{"w", "v", 35}
		}
	}
	if s == after {
		return w.spellDoubled(i)
	}
	return spellings[s-devanagari]
}

func (w word) spellNasal(i int) spelling {
	switch after := w.at(i + 1); {
	case after == edge && w.at(i-1) == schwa, after == 'प', after == 'ब', after == 'भ':
		return spelling{"m", "n", 20}
	case after == edge && (w.at(i-1) == 'ओ' || w.at(i-1) == 'ए' && i > 2 || w.at(i-2) == 'य'): // logon, baaten, ladkiyan
		return spelling{"n", "", 60}
	case after == edge: // nahi, me, hu
		return spelling{"", "n", 30}
	case after == 'ह' && w.at(i-1) == 'इ': // singh
		return spelling{"ng", "n", 20}
	case w.at(i-1) == 'आ' || w.at(i-1) == 'ऊ':
		return spelling{"n", "", 10}
	}
	return spellings[nasal-devanagari]
}
