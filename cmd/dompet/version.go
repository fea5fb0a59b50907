package main

import "fmt"

// version is set by the linker.
var version = "dev"

type versionCommand struct{}

func (versionCommand) Run() error {
	_, err := fmt.Println("dompet", version)
	return err
}
