package service

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/juncture/juncture/internal/api"
)

// A draft is an editor's own copy of a model. It answers queries like any other, so trying an edit
// changes nothing for other clients. It is not listed, and it lapses as newer drafts come.
const (
	draftPrefix = ".draft-" // which no client can give a model
	keptDrafts  = 32
)

func isDraft(name string) bool { return strings.HasPrefix(name, draftPrefix) }

// addDraft first drops the oldest drafts, so that together they leave most of the memory to the models.
func (st *store) addDraft(m *content) (*Draft, error) {
	st.mu.Lock()
	defer st.mu.Unlock()
	drafts := slices.DeleteFunc(slices.Collect(maps.Values(st.entries)), func(e *entry) bool { return !isDraft(e.name) })
	slices.SortFunc(drafts, func(a, b *entry) int { return b.revision - a.revision })
	room := st.limit/4 - m.bytes
	for i, e := range drafts {
		if room -= e.size(); i+1 >= keptDrafts || room < 0 {
			st.bytes -= e.size()
			delete(st.entries, e.name)
		}
	}
	name := draftPrefix + rand.Text()
	_, err := st.updateLocked(name, func(e *entry) error {
		e.content = m
		return nil
	})
	return &Draft{name}, err
}

// A Draft names a model that is not listed. Once it has lapsed it is not found, and must be sent again.
type Draft struct {
	ID string `json:"draft"`
}

func draft(_ context.Context, c *Call, r *api.Editable) (*Draft, error) {
	n, err := r.Build()
	if err != nil {
		return nil, err
	}
	return c.service.models.addDraft(c.service.contentOf(n, nil))
}

// An Origin is what a draft needs to be saved over the model that it came from.
type Origin struct {
	File string `json:"file,omitempty"`
	// Version stands for the model's content. Unlike a revision, it outlasts a restart.
	Version string `json:"version,omitempty"`
}

func (e *entry) origin() Origin {
	switch {
	case e.file == nil:
		return Origin{}
	case e.unsaved:
		return Origin{e.file.name, fmt.Sprintf("%x-%d", e.onDisk, e.revision)}
	}
	return Origin{e.file.name, fmt.Sprintf("%x", e.onDisk)}
}

// An OpenResult holds a whole model, and names a draft of it.
type OpenResult struct {
	Draft
	Origin
	Model    *api.Editable `json:"model"`
	Warnings []string      `json:"warnings"`
}

func openModel(ctx context.Context, c *Call, _ *none) (*OpenResult, error) {
	e, err := c.model(ctx)
	if err != nil {
		return nil, err
	}
	return c.service.openEntry(e)
}

func openText(ctx context.Context, c *Call, r *ModelFile) (*OpenResult, error) {
	m, err := r.parse(ctx, c)
	if err != nil {
		return nil, err
	}
	return c.service.openEntry(&entry{content: m, name: cmp.Or(r.File, "model")})
}

func (s *Service) openEntry(e *entry) (*OpenResult, error) {
	if e.Network == nil {
		return nil, fmt.Errorf("%q is of the kind %s, and only a network or a diagram can be opened for editing", e.name, e.kind())
	}
	d, err := s.models.addDraft(e.content)
	if err != nil {
		return nil, err
	}
	return &OpenResult{*d, e.origin(), api.NewEditable(e.Network), orEmpty(e.warnings)}, nil
}

// A SaveDraftRequest gives either a model and the version of it that was opened, or a new file in the folder.
type SaveDraftRequest struct {
	Model string `json:"model,omitempty"`
	Origin
}

// A SaveDraftResult names the model that the draft has become.
type SaveDraftResult struct {
	Name string `json:"name"`
	Origin
	Notes []string `json:"notes"`
}

// saveDraft changes the served model only once its file is written.
func saveDraft(ctx context.Context, c *Call, r *SaveDraftRequest) (*SaveDraftResult, error) {
	st := &c.service.models
	n, err := c.network(ctx)
	if err != nil {
		return nil, err
	}
	old, err := r.original(ctx, c.service)
	if err != nil {
		return nil, err
	}
	if err := st.lockDisk(ctx); err != nil {
		return nil, err
	}
	defer st.unlockDisk()
	if r.Model != "" && (st.get(r.Model) != old || old.origin().Version != r.Version) {
		return nil, Errorf(Conflict, "%s has changed since it was opened: save under another name, or discard the edits", old.file.name)
	}
	target, expected, err := st.target(old, r.File)
	if err != nil {
		return nil, err
	}
	written, err := c.write(ctx, target.name, cmp.Or(target.format, extension(target.name)), n)
	if err != nil {
		return nil, err
	}
	if err := target.write(written.Data, expected); err != nil {
		return nil, err
	}
	name := r.Model
	if name == "" {
		if name = stem(target.name); st.get(name) != nil {
			name = target.name
		}
	}
	// The model is served as its file has it, which in some formats is not quite as the draft has it.
	e, err := c.readFile(ctx, &entry{name: name, file: target, content: old.content})
	if err != nil {
		return nil, fmt.Errorf("%s was written, but is not served yet: %w", target.name, err)
	}
	c.service.opt.Log.Info("model saved", "model", e.name, "file", target.name)
	return &SaveDraftResult{e.name, e.origin(), orEmpty(written.Notes)}, nil
}

// original returns the model that is to be replaced, or a blank one if the file is to be new.
func (r *SaveDraftRequest) original(ctx context.Context, s *Service) (*entry, error) {
	if (r.Model == "") == (r.File == "") {
		return nil, errors.New("give either a model or a file")
	}
	if r.Model == "" {
		return &entry{name: r.File}, nil
	}
	c := s.NewCall(nil)
	defer c.Close()
	c.Subject = r.Model
	e, err := c.model(ctx)
	if err == nil && e.file == nil {
		return nil, Errorf(Conflict, "%q has no file: save under another name", r.Model)
	}
	return e, err
}
