# The peer of "make bench".
channels:
  - conda-forge
dependencies:
  - python=3.12
  - jax=0.10.2
  - jaxlib=0.10.2=cpu*
