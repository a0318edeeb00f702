# Times scatter by a factor of two, and one question in fifty meets a break of a minute.
_target_: aal.oracles.readers.Reader
spread: 0.7
breaks: 0.02
