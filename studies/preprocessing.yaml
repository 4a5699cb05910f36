name: preprocessing
description: With and without the text steps, and with each left out
recipes: [ngram, fasttext-gbdt]
set:                    # the same steps for every recipe, whatever its own
  - "text={urls: token, mentions: token, numbers: token, hashtags: split, emoji: drop, punctuation: drop, html_entities: decode,
      nfc: true, lowercase: true, max_repeat: 2, fold: true, undisguise: true, transliterate: true, language_tag: true}"
variants:
  - name: all-steps
  - name: no-steps
    set:
      - "text={urls: keep, mentions: keep, numbers: keep, hashtags: keep, emoji: keep, punctuation: keep, html_entities: keep,
          nfc: false, lowercase: false, max_repeat: 0, fold: false, undisguise: false, transliterate: false, language_tag: false}"
  - {name: keeps-urls, set: [text.urls=keep]}
  - {name: keeps-mentions, set: [text.mentions=keep]}
  - {name: keeps-numbers, set: [text.numbers=keep]}
  - {name: keeps-hashtags, set: [text.hashtags=keep]}
  - {name: keeps-emoji, set: [text.emoji=keep]}
  - {name: keeps-punctuation, set: [text.punctuation=keep]}
  - {name: keeps-entities, set: [text.html_entities=keep]}
  - {name: keeps-capitals, set: [text.lowercase=false]}
  - {name: keeps-repeats, set: [text.max_repeat=0]}
  - {name: no-nfc, set: [text.nfc=false]}
  - {name: no-fold, set: [text.fold=false]}
  - {name: no-undisguise, set: [text.undisguise=false]}
  - {name: no-transliteration, set: [text.transliterate=false]}
  - {name: no-language-tag, set: [text.language_tag=false]}
keep: best
