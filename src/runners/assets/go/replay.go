package main

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sort"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

func startKeeping(p *plan) {
	check(os.RemoveAll(p.Kept))
	check(os.Mkdir(p.Kept, 0o755))
	// Trials vary these, so we must see whether the command sets them itself.
	for _, name := range []string{"TZ", "LANG", "LANGUAGE", "LC_ALL"} {
		os.Unsetenv(name)
	}
	writeJSON(filepath.Join(p.Kept, "environment"), os.Environ())
}

func addedEnvironment(p *plan) (added []string) {
	var before []string
	readJSON(filepath.Join(p.Kept, "environment"), &before)
	known := map[string]bool{}
	for _, entry := range before {
		known[entry] = true
	}
	for _, entry := range os.Environ() {
		if !known[entry] {
			added = append(added, entry)
		}
	}
	return added
}

func keep(p *plan, j job) {
	folder, err := os.MkdirTemp(p.Kept, "")
	check(err)
	built, err := os.Open(j.Argv[0])
	check(err)
	path := filepath.Join(folder, filepath.Base(j.Argv[0]))
	kept, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o755)
	check(err)
	_, err = io.Copy(kept, built)
	check(err)
	check(kept.Close())
	// These name a folder that `go test` is about to remove.
	j.Argv = append([]string{path}, without(j.Argv[1:], "gocoverdir", "coverprofile")...)
	j.Env, j.Invocation, j.Time = addedEnvironment(p), os.Getppid(), time.Now().UnixNano()
	writeJSON(filepath.Join(folder, "job"), j)
}

// keptJobs returns the jobs of each `go test` in turn, moved to the copy that this trial has.
func keptJobs(p *plan) [][]job {
	paths, _ := filepath.Glob(filepath.Join(p.Kept, "*", "job"))
	jobs := make([]job, len(paths))
	for i, path := range paths {
		j := &jobs[i]
		readJSON(path, j)
		relative, err := filepath.Rel(j.Root, j.Dir)
		check(err)
		j.Dir = filepath.Join(workingFolder(), relative)
		for e := range j.Env {
			j.Env[e] = strings.ReplaceAll(j.Env[e], j.Root, workingFolder())
		}
		j.Env = append(j.Env, "PWD="+j.Dir)
	}
	sort.Slice(jobs, func(a, b int) bool { return jobs[a].Time < jobs[b].Time })
	var batches [][]job
	for i, j := range jobs {
		if i == 0 || j.Invocation != jobs[i-1].Invocation {
			batches = append(batches, nil)
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], j)
	}
	return batches
}

func replay(p *plan) int {
	width := p.Packages
	if width == 0 {
		width = runtime.GOMAXPROCS(0)
	}
	var failed int32
	for _, jobs := range keptJobs(p) {
		sort.Slice(jobs, func(a, b int) bool {
			first, second := p.rank(jobs[a].Package), p.rank(jobs[b].Package)
			return first < second || (first == second && jobs[a].Package < jobs[b].Package)
		})
		seats := make(chan bool, width)
		var running sync.WaitGroup
		for _, j := range jobs {
			seats <- true
			running.Add(1)
			go func(j job) {
				if run(p, j) != 0 {
					atomic.StoreInt32(&failed, 1)
				}
				<-seats
				running.Done()
			}(j)
		}
		running.Wait()
	}
	return int(failed)
}
