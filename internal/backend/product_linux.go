package backend

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdlib.h>

static const char* product(const char* path) {
	void* plugin = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
	if (plugin == NULL) return "";
	const char* (*name)(void) = dlsym(plugin, "varpath_product");
	dlclose(plugin);
	return name == NULL ? "" : name();
}
*/
import "C"

import "unsafe"

// product asks a loaded plugin which matrix product it has. Only the one that varpath builds answers.
func (p plugin) product() string {
	path := C.CString(p.path)
	defer C.free(unsafe.Pointer(path))
	return C.GoString(C.product(path))
}
