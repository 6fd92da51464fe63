//go:build !linux

package backend

func (plugin) product() string { return "" }
