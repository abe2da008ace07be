---
pipeline:
  name: pyannote_bicseg.PhoneSegmentation
  params:
    format_version: 1
    method: learned
params:
  threshold: 0.4
  shortest_release: 0.015
---
pipeline:
  name: pyannote_bicseg.PhoneSegmentation
  params:
    format_version: 1
    method: sequential
params:
  above_noise: 6.0
  below_peak: 50.0
  shortest_pause: 0.15
  shortest_speech: 0.03
  variation: 0.02
  variation_alone: 0.5
  penalty: 0.2
  shortest_phone: 0.025
  keep_stronger: true
  magnitudes: true
  diagonal: true
  cepstra: 12
  variance_floor: 10.0
  dynamic_range: 40.0
---
pipeline:
  name: pyannote_bicseg.PhoneSegmentation
  params:
    format_version: 1
    method: sequential
params:
  above_noise: 6.0
  below_peak: 50.0
  shortest_pause: 0.15
  shortest_speech: 0.03
  variation: 0.35
  variation_alone: 0.5
  penalty: 1.0
  shortest_phone: 0.025
  keep_stronger: false
  magnitudes: false
  diagonal: false
  cepstra: 12
  variance_floor: 0.001
  dynamic_range: 200.0
---
pipeline:
  name: pyannote_bicseg.SpeakerChangeDetection
  params:
    format_version: 1
    method: bic
params:
  above_noise: 6.0
  below_peak: 35.0
  shortest_pause: 0.5
  shortest_speech: 0.2
  sample_rate: 16000
  frame_length: 0.025
  frame_step: 0.01
  bands: 40
  cepstra: 19
  deltas: 0
  liftered: false
  skip_pauses: true
  stride: 0.1
  window: 14.0
  growth: 1.0
  margin: 1.0
  penalty: 1.6
---
pipeline:
  name: pyannote_bicseg.SpeakerChangeDetection
  params:
    format_version: 1
    method: bic
params:
  above_noise: 6.0
  below_peak: 35.0
  shortest_pause: 0.5
  shortest_speech: 0.2
  sample_rate: 44100
  frame_length: 0.011609977324263039
  frame_step: 0.005804988662131519
  bands: 26
  cepstra: 12
  deltas: 0
  liftered: true
  skip_pauses: false
  stride: 0.1
  window: 14.0
  growth: 1.0
  margin: 1.0
  penalty: 3.0
---
pipeline:
  name: pyannote_bicseg.SpeakerChangeDetection
  params:
    format_version: 1
    method: glr
params:
  above_noise: 6.0
  below_peak: 35.0
  shortest_pause: 0.5
  shortest_speech: 0.2
  sample_rate: 16000
  frame_length: 0.025
  frame_step: 0.01
  bands: 40
  cepstra: 19
  deltas: 0
  liftered: false
  skip_pauses: true
  stride: 0.1
  window: 2.5
  spacing: 2.0
  threshold: 1.3
---
pipeline:
  name: pyannote_bicseg.SpeakerChangeDetection
  params:
    format_version: 1
    method: glr
params:
  above_noise: 6.0
  below_peak: 35.0
  shortest_pause: 0.5
  shortest_speech: 0.2
  sample_rate: 44100
  frame_length: 0.011609977324263039
  frame_step: 0.005804988662131519
  bands: 26
  cepstra: 12
  deltas: 0
  liftered: true
  skip_pauses: false
  stride: 0.1
  window: 2.5
  spacing: 2.0
  threshold: 2.4
---
pipeline:
  name: pyannote_bicseg.SpeakerChangeDetection
  params:
    format_version: 1
    method: learned
params:
  merge_threshold: 0.0
  speech_threshold: 0.0
---
pipeline:
  name: pyannote_bicseg.SpeakerChangeDetection
  params:
    format_version: 1
    method: sequential
params:
  above_noise: 6.0
  below_peak: 35.0
  shortest_pause: 0.5
  shortest_speech: 0.2
  sample_rate: 16000
  frame_length: 0.025
  frame_step: 0.01
  bands: 40
  cepstra: 19
  deltas: 0
  liftered: false
  skip_pauses: true
  stride: 0.1
  window: 14.0
  advance: 2.0
  template: 2.0
  template_offset: 0.5
  penalty: 1.05
  verify: true
  review_reach: 1.0
  review_penalty: 1.45
---
pipeline:
  name: pyannote_bicseg.SpeakerChangeDetection
  params:
    format_version: 1
    method: sequential
params:
  above_noise: 6.0
  below_peak: 35.0
  shortest_pause: 0.5
  shortest_speech: 0.2
  sample_rate: 44100
  frame_length: 0.011609977324263039
  frame_step: 0.005804988662131519
  bands: 26
  cepstra: 12
  deltas: 0
  liftered: true
  skip_pauses: false
  stride: 0.1
  window: 14.0
  advance: 2.0
  template: 2.0
  template_offset: 0.5
  penalty: 2.0
  verify: true
  review_reach: 0.0
  review_penalty: 0.0
---
pipeline:
  name: pyannote_bicseg.SpeakerClustering
  params:
    format_version: 1
    method: learned
params:
  merge_threshold: 0.0
  speech_threshold: 0.0
---
pipeline:
  name: pyannote_bicseg.SpeakerClustering
  params:
    format_version: 1
    method: sequential
params:
  above_noise: 6.0
  below_peak: 35.0
  shortest_pause: 0.5
  shortest_speech: 0.2
  sample_rate: 16000
  frame_length: 0.025
  frame_step: 0.01
  bands: 40
  cepstra: 19
  deltas: 0
  liftered: false
  skip_pauses: true
  components: 16
  iterations: 1
  relevance: 16.0
  relative: true
  threshold: -0.3
  shortest_founder: 1.0
  merge_threshold: 0.5
---
pipeline:
  name: pyannote_bicseg.SpeakerClustering
  params:
    format_version: 1
    method: sequential
params:
  above_noise: 6.0
  below_peak: 35.0
  shortest_pause: 0.5
  shortest_speech: 0.2
  sample_rate: 44100
  frame_length: 0.011609977324263039
  frame_step: 0.005804988662131519
  bands: 26
  cepstra: 12
  deltas: 0
  liftered: true
  skip_pauses: false
  components: 16
  iterations: 10
  relevance: 1.0
  relative: false
  threshold: -41.3
  shortest_founder: 0.0
  merge_threshold: -1000.0
---
pipeline:
  name: pyannote_bicseg.SpeakerDiarization
  params:
    format_version: 1
    method: learned
params:
  pause_in_turn: 1.0
  pause_between_turns: 0.8
  overlap_threshold: 1.0
  merge_threshold: 0.0
  speech_threshold: 0.0
---
pipeline:
  name: pyannote_bicseg.SpeakerDiarization
  params:
    format_version: 1
    method: sequential
params:
  above_noise: 6.0
  below_peak: 35.0
  shortest_pause: 0.5
  shortest_speech: 0.2
  sample_rate: 16000
  frame_length: 0.025
  frame_step: 0.01
  bands: 40
  cepstra: 19
  deltas: 0
  liftered: false
  skip_pauses: true
  stride: 0.1
  window: 14.0
  advance: 2.0
  template: 2.0
  template_offset: 0.5
  penalty: 1.05
  verify: true
  review_reach: 1.0
  review_penalty: 1.45
  components: 16
  iterations: 1
  relevance: 16.0
  relative: true
  threshold: -0.3
  shortest_founder: 1.0
  merge_threshold: 0.5
---
pipeline:
  name: pyannote_bicseg.SpeakerDiarization
  params:
    format_version: 1
    method: sequential
params:
  above_noise: 6.0
  below_peak: 35.0
  shortest_pause: 0.5
  shortest_speech: 0.2
  sample_rate: 44100
  frame_length: 0.011609977324263039
  frame_step: 0.005804988662131519
  bands: 26
  cepstra: 12
  deltas: 0
  liftered: true
  skip_pauses: false
  stride: 0.1
  window: 14.0
  advance: 2.0
  template: 2.0
  template_offset: 0.5
  penalty: 2.0
  verify: true
  review_reach: 0.0
  review_penalty: 0.0
  components: 16
  iterations: 10
  relevance: 1.0
  relative: false
  threshold: -41.3
  shortest_founder: 0.0
  merge_threshold: -1000.0
