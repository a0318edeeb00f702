version: 1
formatters:
  plain: {format: "%(message)s"}
  timed: {format: "%(asctime)s %(message)s"}
handlers:
  console: {class: logging.StreamHandler, formatter: plain, stream: "ext://sys.stdout"}
  file: {class: logging.FileHandler, formatter: timed, encoding: utf-8, filename: "${hydra.runtime.output_dir}/aal.log"}
root: {level: WARNING, handlers: [console, file]}
loggers:
  aal: {level: INFO}
disable_existing_loggers: false
