name: languages
description: One model a language beside one for all, each scored on every language
recipes: [ngram]
# Each line is a course of training. A capital letter stands for each language in turn.
stages:
  - [all]
  - [A]
languages: 8            # the most that a letter stands for, the commonest first
