# JupyterLab, what GoNB needs beside it, and what executes and exports the notebooks.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - jupyterlab=4.6.4
  - nbclient=0.11.0
  - nbconvert-core=7.17.2
  - gopls=0.20.0
  - mathjax=3.2.2
