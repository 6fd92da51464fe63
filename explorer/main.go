// Command explorer writes the explorer's folder. Run it from the checkout's root:
//
//	go run ./explorer site/explorer
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"

	"github.com/varpath/varpath/internal/explorer/export"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("Name the folder to write, as in: go run ./explorer site/explorer")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	size, err := export.Write(ctx, ".", os.Args[1])
	stop()
	if err != nil {
		log.Fatalf("The explorer was not written: %v", err)
	}
	fmt.Printf("Wrote the explorer to %s (%.1f MB).\n", os.Args[1], float64(size)/1e6)
}
