package service

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/juncture/juncture/internal/display"
	"github.com/juncture/juncture/internal/memlimit"
	"github.com/juncture/juncture/internal/spelling"
	"github.com/juncture/juncture/model"
)

// A store holds the models by name.
type store struct {
	limit int64

	// disk is held while a file is read or written, and until the store says so. Queries never need it.
	disk    chan struct{}
	folders []*os.Root // every model in these is served
	parents []*os.Root // of the files that were given one by one

	mu       sync.RWMutex
	entries  map[string]*entry
	bytes    int64
	revision int
}

func (st *store) init(limit int64) {
	st.limit, st.entries, st.disk = limit, map[string]*entry{}, make(chan struct{}, 1)
}

func (st *store) close() {
	for _, root := range slices.Concat(st.folders, st.parents) {
		_ = root.Close()
	}
}

func (st *store) get(name string) *entry {
	st.mu.RLock()
	defer st.mu.RUnlock()
	return st.entries[name]
}

func (st *store) list() []Summary {
	st.mu.RLock()
	defer st.mu.RUnlock()
	list := make([]Summary, 0, len(st.entries))
	for _, name := range slices.Sorted(maps.Keys(st.entries)) {
		if !isDraft(name) {
			list = append(list, st.entries[name].summary())
		}
	}
	return list
}

func (st *store) size() (models int, bytes int64) {
	st.mu.RLock()
	defer st.mu.RUnlock()
	return len(st.entries), st.bytes
}

func (st *store) unknown(name string) error {
	st.mu.RLock()
	defer st.mu.RUnlock()
	if near := spelling.Nearest(name, slices.DeleteFunc(slices.Sorted(maps.Keys(st.entries)), isDraft), 3); len(near) > 0 {
		return Errorf(NotFound, "there is no model %q; nearest: %s", name, display.List(near))
	}
	return Errorf(NotFound, "there is no model %q", name)
}

// update gives change a copy of the named entry, which is blank if there is none, and stores what
// it leaves. An entry with neither content nor a file is removed.
func (st *store) update(name string, change func(*entry) error) (*entry, error) {
	st.mu.Lock()
	defer st.mu.Unlock()
	return st.updateLocked(name, change)
}

func (st *store) updateLocked(name string, change func(*entry) error) (*entry, error) {
	old := cmp.Or(st.entries[name], &entry{name: name})
	next := *old
	if err := change(&next); err != nil {
		return nil, err
	}
	if next.content != old.content {
		growth := next.size() - old.size()
		if growth > st.limit-st.bytes {
			return nil, fmt.Errorf("%w: the model needs %s, and others hold %s of the %s that is for models",
				model.ErrLimit, memlimit.Format(float64(next.size())), memlimit.Format(float64(st.bytes-old.size())), memlimit.Format(float64(st.limit)))
		}
		if st.bytes, next.revision = st.bytes+growth, 0; next.content != nil {
			st.revision++
			next.revision = st.revision
		}
	}
	if st.entries[name] = &next; next.content == nil && next.file == nil {
		delete(st.entries, name)
	}
	return &next, nil
}

func (e *entry) size() int64 {
	const overhead = 4096
	if e.content == nil {
		return 0
	}
	return overhead + e.bytes
}

// add stores a new model under the name or, if that is taken, under the name and a number.
func (st *store) add(name string, m *content) (*entry, error) {
	st.mu.Lock()
	defer st.mu.Unlock()
	free := name
	for i := 2; st.entries[free] != nil; i++ {
		free = fmt.Sprintf("%s-%d", name, i)
	}
	return st.updateLocked(free, func(e *entry) error {
		e.content, e.unsaved = m, true
		return nil
	})
}

// checkName refuses what could not be one part of a URL's path, or of a file's.
func checkName(name string) error {
	const longest = 200
	if name == "" || len(name) > longest || name[0] == '.' || !utf8.ValidString(name) ||
		strings.ContainsAny(name, `/\`) || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("the name %.220q must have 1 to %d bytes, no slash, no control character and no dot at the start", name, longest)
	}
	return nil
}
