package bench

import (
	"flag"
	"os"
	"testing"
)

var imageDir string

func TestMain(m *testing.M) {
	flag.StringVar(&imageDir, "fleets", "", "keep the stored fleets in this folder, and use those that are there")
	if flag.Parse(); *coldQuestion != "" {
		answerCold(*coldQuestion)
		return
	}
	if imageDir == "" {
		imageDir = must(os.MkdirTemp("", "rollcall-bench-"))
		defer os.RemoveAll(imageDir)
	}
	m.Run()
}
