// Command generate renders the sort kernels into the file that its argument names.
package main

import (
	"log"
	"os"

	"github.com/flottdb/flott/internal/compute/sorter/model"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: generate FILE")
	}
	code, err := NewTemplateManager().GeneratedCode(model.All())
	if err == nil {
		err = os.WriteFile(os.Args[1], code, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}
