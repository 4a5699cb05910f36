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

func (w word) spellNorthern(i int) spelling { return spellings[w.sounds[i]-devanagari] }
func (w word) spellTamil(i int) spelling    { return spellings[w.sounds[i]-devanagari] }
func (w word) spellSouthern(i int) spelling { return spellings[w.sounds[i]-devanagari] }
