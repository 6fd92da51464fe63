# Our changes to GoNB. The first two call course.go from its dispatcher.
/Received interrupt_request/a\
abortQueue()
/goexec.JupyterErrorSplit(executionErr)/a\
value, traceback = advise(goExec, value, traceback)
# JupyterLab copies this into a notebook, which would then count as changed under any other release of Go.
s/Version:       runtime.Version(),/Version: runtime.Version()[:3],/
# launch.sh names the script.
s/exec.Command("go", "mod", "init", s.Package)/exec.Command(os.Getenv("VARPATH_MOD_INIT"), s.Package)/
