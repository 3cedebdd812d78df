// Findbrowser exits 0 if Clickwright would find a browser on this machine.
package main

import (
	"log"

	"github.com/clickwright/clickwright/internal/browser"
)

func main() {
	if _, err := browser.Find(browser.Headful()); err != nil {
		log.Fatal(err)
	}
}
