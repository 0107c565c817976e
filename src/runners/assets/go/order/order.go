// Joins each package's tests through -overlay, and sorts the lists that `go test` generates.
// Every name starts with "jostle", since the package's own names share this scope.
package order

import (
	jostlerand "math/rand"
	jostleos "os"
	jostlereflect "reflect"
	jostleregexp "regexp"
	jostlesort "sort"
	jostlestrconv "strconv"
	jostlestrings "strings"
	jostletesting "testing"
	jostleunsafe "unsafe"
)

//go:linkname jostleTests main.tests
var jostleTests []jostletesting.InternalTest

//go:linkname jostleExamples main.examples
var jostleExamples []jostletesting.InternalExample

// jostleShuffleSeed finds the value of -shuffle that gives this order without our help.
func jostleShuffleSeed(ranks map[string]int) string {
	for seed := 0; seed < 2000; seed++ {
		tests := append([]jostletesting.InternalTest(nil), jostleTests...)
		if seed > 0 {
			source := jostlerand.New(jostlerand.NewSource(int64(seed)))
			source.Shuffle(len(tests), func(i, j int) { tests[i], tests[j] = tests[j], tests[i] })
		}
		last, sorted := -1<<31, true
		for _, test := range tests {
			if rank := ranks[test.Name]; rank != 0 {
				last, sorted = rank, sorted && rank > last
			}
		}
		if sorted {
			return jostlestrconv.Itoa(seed)
		}
	}
	return ""
}

// jostleCachePatterns spares `testing` from compiling each level of -test.run again for every
// subtest, which takes minutes with thousands of names. A release with other fields is only slower.
func jostleCachePatterns(t *jostletesting.T) {
	field := jostlereflect.ValueOf(t)
	for _, names := range [][2]string{{"tstate", "context"}, {"match"}, {"matchFunc"}} {
		if field.Kind() != jostlereflect.Ptr || field.Elem().Kind() != jostlereflect.Struct {
			return
		}
		owner := field.Elem()
		if field = owner.FieldByName(names[0]); !field.IsValid() {
			field = owner.FieldByName(names[1])
		}
	}
	compiled := map[string]*jostleregexp.Regexp{}
	match := func(pattern, name string) (bool, error) {
		if compiled[pattern] == nil {
			compiled[pattern] = jostleregexp.MustCompile(pattern)
		}
		return compiled[pattern].MatchString(name), nil
	}
	if field.IsValid() && field.Type() == jostlereflect.TypeOf(match) {
		*(*func(string, string) (bool, error))(jostleunsafe.Pointer(field.UnsafeAddr())) = match
	}
}

// The file's first line is a flag, too long for a command line, or empty. The names follow.
func init() {
	path := jostleos.Getenv("JOSTLE_GO_ORDER")
	jostleos.Unsetenv("JOSTLE_GO_ORDER")
	text, err := jostleos.ReadFile(path)
	if err != nil {
		return
	}
	lines := jostlestrings.Split(string(text), "\n")
	if lines[0] != "" {
		jostleos.Args = append([]string{jostleos.Args[0], lines[0]}, jostleos.Args[1:]...)
	}
	ranks := map[string]int{}
	for i, name := range lines[1:] {
		ranks[name] = i - len(lines) // before the others, which have 0
	}
	if len(ranks) > 1 && len(ranks) <= 5 {
		jostleos.WriteFile(path+".seed", []byte(jostleShuffleSeed(ranks)), 0644)
	}
	jostlesort.SliceStable(jostleTests, func(i, j int) bool {
		return ranks[jostleTests[i].Name] < ranks[jostleTests[j].Name]
	})
	jostlesort.SliceStable(jostleExamples, func(i, j int) bool {
		return ranks[jostleExamples[i].Name] < ranks[jostleExamples[j].Name]
	})
	if len(jostleTests) > 0 {
		first := jostleTests[0].F
		jostleTests[0].F = func(t *jostletesting.T) {
			jostleCachePatterns(t)
			first(t)
		}
	}
}
