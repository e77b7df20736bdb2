"""Do the words come through? Vowel exercises and humming get no claim."""
