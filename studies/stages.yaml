name: stages
description: Training carried on from language to language, in every order, and then on all together
recipes: [bilstm]
# Each line is a course of training, in which a stage goes on from the one before.
# Capital letters stand for different languages, in every order.
stages:
  - [all]
  - [A, B, C, all]
languages: 3            # the most that a letter stands for, the commonest first
keep: best
