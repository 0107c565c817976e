// The program through which jostle runs Go's test binaries. It obeys the plan that
// JOSTLE_GO_PLAN names, and reports the events that runners/events.h describes.
//
//	helper around COMMAND...  runs a command whose `go test` hands its binaries to the helper
//	helper BINARY ARG...      runs one binary, or keeps it for `replay`
//	helper replay             runs the binaries that were kept
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

const (
	planVariable  = "JOSTLE_GO_PLAN"
	rootVariable  = "JOSTLE_GO_ROOT"
	flagsVariable = "JOSTLE_GO_FLAGS"
)

// A choice is the part of one package that is to run.
type choice struct {
	Package string
	Run     string   // for -test.run
	Order   []string // of its top-level tests
}

type plan struct {
	Scratch   string
	Kept      string // the folder of kept binaries
	Keeping   bool
	Choices   []choice // nil runs everything
	Ordering  bool
	Packages  int // how many may run at once; 0 is one for each core
	Workers   int
	Repeat    bool
	Measuring bool
}

// A job is one test binary, as `go test` would have started it.
type job struct {
	Package    string
	Root, Dir  string
	Argv       []string
	Env        []string // what the command added to its environment
	Invocation int      // shared by the jobs of one `go test`
	Time       int64
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "jostle:", err)
		os.Exit(125)
	}
}

func readJSON(path string, into interface{}) {
	text, err := os.ReadFile(path)
	check(err)
	check(json.Unmarshal(text, into))
}

func writeJSON(path string, value interface{}) {
	text, err := json.Marshal(value)
	check(err)
	check(os.WriteFile(path, text, 0o644))
}

func workingFolder() string {
	folder, err := syscall.Getwd()
	check(err)
	return folder
}

func become(argv []string) {
	path, err := exec.LookPath(argv[0])
	check(err)
	check(syscall.Exec(path, argv, os.Environ()))
}

// quoted leaves alone what it can, because old releases take no quotes in GOFLAGS.
func quoted(quote, word string) string {
	if strings.Contains(word, " ") {
		return quote + word + quote
	}
	return word
}

func around(p *plan, command []string) {
	self, err := os.Executable()
	check(err)
	flags := quoted("'", "-exec="+quoted(`"`, self))
	if p.Keeping || p.Ordering {
		flags += " " + quoted("'", "-overlay="+writeOverlay(p.Scratch, filepath.Dir(self)))
	}
	os.Setenv(rootVariable, workingFolder())
	os.Setenv(flagsVariable, flags)
	os.Setenv("GOFLAGS", strings.TrimSpace(os.Getenv("GOFLAGS")+" "+flags))
	if p.Workers > 0 {
		os.Setenv("GOFLAGS", fmt.Sprint(os.Getenv("GOFLAGS"), " -p=", p.Workers))
	}
	if p.Keeping {
		startKeeping(p)
	}
	become(command)
}

// hide keeps a `go` command that a test starts from coming back here.
func hide() {
	flags := strings.ReplaceAll(os.Getenv("GOFLAGS"), os.Getenv(flagsVariable), "")
	os.Setenv("GOFLAGS", strings.TrimSpace(flags))
	for _, name := range []string{planVariable, rootVariable, flagsVariable} {
		os.Unsetenv(name)
	}
}

func execute(p *plan, argv []string) int {
	folder := workingFolder()
	j := job{Package: importPath(folder), Root: os.Getenv(rootVariable), Dir: folder, Argv: argv}
	hide()
	// `go run` obeys -exec too.
	if !strings.HasSuffix(argv[0], ".test") {
		become(argv)
	}
	if p.Keeping {
		keep(p, j)
		return 0
	}
	return run(p, j)
}

func main() {
	if os.Getenv(planVariable) == "" {
		become(os.Args[1:])
	}
	var p plan
	readJSON(os.Getenv(planVariable), &p)
	switch os.Args[1] {
	case "around":
		around(&p, os.Args[2:])
	case "replay":
		hide()
		os.Exit(replay(&p))
	default:
		os.Exit(execute(&p, os.Args[1:]))
	}
}
