# Calls course.go from GoNB's dispatcher.
/Received interrupt_request/a\
abortQueue()
/goexec.JupyterErrorSplit(executionErr)/a\
value, traceback = advise(goExec, value, traceback)
# JupyterLab copies this into a notebook, which would then count as changed under any other release of Go.
s/Version:       runtime.Version(),/Version: runtime.Version()[:3],/
