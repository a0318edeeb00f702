# @package _global_
# The yardstick: ten tasks, with one student for every strategy. Each task sets its own budget, trials and annotator.
#   aal experiment=suite hydra.sweep.dir=outputs/suite
#   aal report outputs/suite --baseline random --metric macro_f1
defaults:
  - override /polish: self_training
  - override /features: pretrained
  - override /model: stacking

names: true
check_share: 0.0
seed_labels: none
limit: 4000
test_limit: 1500
checkpoints: 10

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset: suite/stance,suite/emotions,suite/kitchenham,suite/banking77,suite/agnews,suite/newsgroups,suite/imdb,suite/reviews,suite/bannach,suite/clinc
      strategy: random,margin,coreset,badge,bald,typiclust,recommended
