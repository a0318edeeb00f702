app_name: aal
header: ""
footer: ""
template: |
  aal: the best classifier per second of an annotator's attention.

    aal [key=value ...]         Simulate a run, such as: aal strategy=dynamic_unc dataset=imdb
    aal -m key=a,b ...          Sweep. With experiment=one_student, every strategy teaches the same model
    aal report DIR ...          Compare runs
    aal inspect FILE ...        Say how a file would be read
    aal label FILE ...          Label your own documents in the browser, or with --stream a live feed
    aal add FILE ...            Add rows to a workspace
    aal suggest WORKSPACE ...   Have a language model suggest labels
    aal study FILE ...          Time a person on snippets of each size
    aal export WORKSPACE ...    Write the labels, the predictions and the model
    aal predict MODEL FILE ...  Classify a file, or a folder of parts
    aal serve MODEL ...         Answer POST /predict

  Each command takes --help. In a run, choose with group=option:

  $APP_CONFIG_GROUPS
  Root keys: seed, trials, budget, budget_share, rate, batch_size, seed_labels, limit, checkpoints, threads, skip_finished.
  Add --cfg job to see every setting, and --config-dir DIR for options of your own.
