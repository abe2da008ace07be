pipeline:
  name: pyannote_bicseg.PhoneSegmentation
  params:
    format_version: 1
    method: learned
    arrays_file: $model/arrays.npz
params:
  threshold: 0.4
  shortest_release: 0.005
