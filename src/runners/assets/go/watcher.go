package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	mark          = "\x16"
	longestOutput = 1 << 20
)

type test struct {
	name    string
	started time.Time
	paused  bool
	output  strings.Builder
	file    string // holds the output, once the test has failed
	// What a run without -v would print if the test failed.
	report strings.Builder
}

// A watcher turns the verbose output of one binary into events, and passes it on.
//
// It leaves to jostle what a failure's output means: the message of a `fail` event is the name
// of the file that holds it, and then the exit code if the process died. A test that pauses is
// withdrawn with a negative duration, and starts again when it continues.
type watcher struct {
	scratch, pkg string
	events       *os.File
	marked       bool // the binary marks its own lines
	keepsMarks   bool
	quiet        bool // the user did not ask for -v
	running      map[string]*test
	current      *test
	failed       []*test // since the last start, for a panic or a diff that follows a verdict
	anyFailed    bool
	panicked     bool
	ended        bool
}

func newWatcher(scratch, pkg string) *watcher {
	flags := os.O_APPEND | os.O_CREATE | os.O_WRONLY
	events, err := os.OpenFile(filepath.Join(scratch, "events"), flags, 0o644)
	check(err)
	return &watcher{scratch: scratch, pkg: pkg, events: events, running: map[string]*test{}}
}

var escaper = strings.NewReplacer("\\", "\\\\", "\t", "\\t", "\n", "\\n", "\r", "\\r")

func (w *watcher) emit(fields ...string) {
	for i := range fields {
		fields[i] = escaper.Replace(fields[i])
	}
	w.events.WriteString(strings.Join(fields, "\t") + "\n")
}

func (w *watcher) id(t *test) string { return w.pkg + "::" + t.name }

func (t *test) duration() string { return fmt.Sprintf("%.3f", time.Since(t.started).Seconds()*1e3) }

func (w *watcher) start(t *test) {
	t.started, t.paused, w.current = time.Now(), false, t
	w.emit("start", w.id(t), fmt.Sprintf("%.3f", float64(t.started.UnixNano())/1e6))
}

// parent returns the nearest running test above this one. A subtest's own name may have slashes.
func (w *watcher) parent(name string) *test {
	for at := strings.LastIndex(name, "/"); at >= 0; at = strings.LastIndex(name[:at], "/") {
		if t := w.running[name[:at]]; t != nil {
			return t
		}
	}
	return nil
}

// reportFailure prints a failure as a run without -v does.
func (w *watcher) reportFailure(t *test, verdict string) {
	report := verdict + t.report.String()
	if parent := w.parent(t.name); parent != nil {
		lines := strings.TrimSuffix(report, "\n")
		parent.report.WriteString("    " + strings.ReplaceAll(lines, "\n", "\n    ") + "\n")
	} else {
		os.Stdout.WriteString(report)
	}
}

func (w *watcher) end(t *test, word, line string) {
	delete(w.running, t.name)
	w.current = w.parent(t.name)
	if word != "FAIL:" {
		w.emit(strings.ToLower(word[:4]), w.id(t), t.duration())
		return
	}
	w.anyFailed, w.current, w.failed = true, t, append(w.failed, t)
	if w.quiet {
		w.reportFailure(t, strings.TrimLeft(line, " "))
	}
	w.emit("fail", w.id(t), t.duration(), "", w.save(t))
}

// save writes what the test has printed so far.
func (w *watcher) save(t *test) string {
	if t.file == "" {
		t.file = writeScratch(w.scratch, "")
	}
	check(os.WriteFile(t.file, []byte(t.output.String()), 0o644))
	return filepath.Base(t.file)
}

// settle adds to the latest failures what was printed after their verdicts.
func (w *watcher) settle() {
	for _, t := range w.failed {
		w.save(t)
	}
	w.failed = nil
}

// obey returns whether the line is one of those that only -v prints.
func (w *watcher) obey(line string) bool {
	words := append(strings.Fields(line), "", "", "")
	t := w.running[words[2]]
	switch phrase := words[0] + " " + words[1]; {
	case phrase == "=== RUN":
		w.settle()
		w.running[words[2]] = &test{name: words[2]}
		w.start(w.running[words[2]])
	case phrase == "=== PAUSE" && t != nil:
		t.paused = true
		w.emit("parallel")
		w.emit("skip", w.id(t), "-1")
	case phrase == "=== CONT" && t != nil && t.paused:
		w.start(t)
	case phrase == "=== CONT" || phrase == "=== NAME":
		w.current = t
	case t != nil && (phrase == "--- PASS:" || phrase == "--- SKIP:" || phrase == "--- FAIL:"):
		w.end(t, words[1], line)
	default:
		w.ended = w.ended || line == "PASS\n" || line == "FAIL\n"
		return false
	}
	return true
}

// note returns whether the line is part of a test's log, which only -v prints at once.
func (w *watcher) note(line string) bool {
	listeners := w.failed
	if t := w.current; t != nil && w.running[t.name] == t {
		listeners = []*test{t}
	}
	// A panic follows the verdicts of the test and all its parents.
	w.panicked = w.panicked || (len(w.failed) > 0 && strings.HasPrefix(line, "panic: "))
	for _, t := range listeners {
		if t.output.Len() < longestOutput && !w.ended {
			t.output.WriteString(line)
		}
	}
	t := w.current
	isLog := t != nil && w.running[t.name] == t && strings.HasPrefix(line, "    ")
	if isLog && w.quiet {
		t.report.WriteString(line)
	}
	return isLog
}

func (w *watcher) take(text string, marked bool) {
	verbose := (marked || !w.marked) && w.obey(text) || w.note(text)
	if marked && w.keepsMarks {
		text = mark + text
	}
	if !w.quiet || !verbose {
		os.Stdout.WriteString(text)
	}
}

func (w *watcher) read(output io.Reader) {
	lines := bufio.NewReaderSize(output, 1<<16)
	for {
		line, err := lines.ReadString('\n')
		// The binary's own line may follow output that had no line ending.
		at, skip := strings.Index(line, mark), len(mark)
		if !w.marked {
			at, skip = strings.Index(line, "--- "), 0
		}
		if at < 0 || (!w.marked && strings.TrimSpace(line[:at]) == "") {
			w.take(line, false)
		} else {
			w.take(line[:at], false)
			w.take(line[at+skip:], w.marked)
		}
		if err != nil {
			return
		}
	}
}

// atWork returns the tests that were running code of their own.
func (w *watcher) atWork() (tests []*test) {
	waiting := map[*test]bool{}
	for _, t := range w.running {
		for above := w.parent(t.name); above != nil && !t.paused; above = w.parent(above.name) {
			waiting[above] = true
		}
	}
	for _, t := range w.running {
		if !t.paused && !waiting[t] {
			tests = append(tests, t)
		}
	}
	return tests
}

// finish blames a test for the death of the process only if no other could have caused it.
func (w *watcher) finish(code int) {
	w.settle()
	suspects := w.atWork()
	switch {
	case w.panicked && !w.ended:
		w.emit("error", "a test of "+w.pkg+" panicked, so those after it did not run")
	case len(suspects) == 1:
		t := suspects[0]
		w.emit("fail", w.id(t), t.duration(), "", fmt.Sprint(w.save(t), " ", code))
		w.emit("error", "the test process died in '"+w.id(t)+"'")
		delete(w.running, t.name)
	case len(w.running) > 0:
		w.emit("error", "the tests of "+w.pkg+" died while several ran side by side")
	case code != 0 && !w.anyFailed:
		w.emit("error", fmt.Sprintf("%s exited with %d outside its tests", w.pkg, code))
	}
	for _, t := range w.running {
		if !t.paused {
			w.emit("skip", w.id(t), "-1")
		}
		if w.quiet {
			os.Stdout.WriteString(t.report.String())
		}
	}
}
