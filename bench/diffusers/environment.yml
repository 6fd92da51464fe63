# The peer of "make diffusers".
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pytorch-cpu=2.10.0
  - diffusers=0.35.2
  - onnx
  - onnxscript
  - numpy
  - scipy
