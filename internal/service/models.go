package service

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/model"
)

// ModelList holds every model, by name.
type ModelList struct {
	Models []Summary `json:"models"`
	// Folder says that there is one for new files.
	Folder bool `json:"folder"`
}

func list(ctx context.Context, c *Call, _ *none) (*ModelList, error) {
	st := &c.service.models
	if err := st.scan(ctx); err != nil {
		return nil, err
	}
	return &ModelList{st.list(), len(st.folders) > 0}, nil
}

func describe(ctx context.Context, c *Call, _ *none) (*Description, error) {
	e, err := c.model(ctx)
	if err != nil {
		return nil, err
	}
	return e.describe(), nil
}

// ModelFile says how a model's text is read. With neither field it is the native JSON.
type ModelFile struct {
	// File is the name that the text had. It gives the format, and appears in errors.
	File   string `json:"file,omitempty"`
	Format string `json:"format,omitempty"`
}

func (f *ModelFile) parse(ctx context.Context, c *Call) (*content, error) {
	if f.File == "" {
		return c.parse(ctx, "model", cmp.Or(f.Format, "json"), c.File)
	}
	return c.parse(ctx, f.File, f.Format, c.File)
}

// A LoadRequest adds a model, and never replaces one.
type LoadRequest struct {
	ModelFile
	// Name is by default that of the file. If it is taken, a number is added.
	Name string `json:"name,omitempty"`
	// Example names one of the examples, in place of a text.
	Example string `json:"example,omitempty"`
}

func load(ctx context.Context, c *Call, r *LoadRequest) (_ *Description, err error) {
	if r.Example != "" {
		if len(c.File) > 0 {
			return nil, errors.New("give either an example or a file")
		}
		if c.File, err = readExample(r.Example); err != nil {
			return nil, err
		}
		r.File = r.Example
	}
	name := cmp.Or(r.Name, stem(filepath.Base(r.File)), "model")
	if err := checkName(name); err != nil {
		return nil, err
	}
	m, err := r.parse(ctx, c)
	if err != nil {
		return nil, err
	}
	e, err := c.add(ctx, name, m)
	if err != nil {
		return nil, err
	}
	return e.describe(), nil
}

// add stores a new model under a name that neither a model nor a file in the folders has.
func (c *Call) add(ctx context.Context, name string, m *content) (*entry, error) {
	if err := c.service.models.scan(ctx); err != nil {
		return nil, err
	}
	e, err := c.service.models.add(name, m)
	if err == nil {
		c.service.opt.Log.Info("model added", "model", e.name, "revision", e.revision)
	}
	return e, err
}

// A Precondition keeps one client from undoing another's change.
type Precondition struct {
	// Revision, unless it is 0, is the one that the model must still have.
	Revision int `json:"revision,omitempty"`
}

func (p Precondition) check(e *entry) error {
	if p.Revision != 0 && p.Revision != e.revision {
		return Errorf(Conflict, "%q has changed since revision %d", e.name, p.Revision)
	}
	return nil
}

// A ReplaceRequest gives a name a new model, in memory. The name keeps its file.
type ReplaceRequest struct {
	ModelFile
	Precondition
}

func replace(ctx context.Context, c *Call, r *ReplaceRequest) (*Description, error) {
	if err := checkName(c.Subject); err != nil {
		return nil, err
	}
	m, err := r.parse(ctx, c)
	if err != nil {
		return nil, err
	}
	e, err := c.service.models.update(c.Subject, func(e *entry) error {
		e.content, e.unsaved = m, true
		return r.check(e)
	})
	if err != nil {
		return nil, err
	}
	c.service.opt.Log.Info("model replaced", "model", e.name, "revision", e.revision)
	return e.describe(), nil
}

func checkModel(ctx context.Context, c *Call, r *ModelFile) (*Description, error) {
	m, err := r.parse(ctx, c)
	if err != nil {
		return nil, err
	}
	return (&entry{content: m, unsaved: true}).describe(), nil
}

func reload(ctx context.Context, c *Call, r *Precondition) (*Description, error) {
	if _, err := c.service.models.find(ctx, c.Subject); err != nil {
		return nil, err
	}
	e, err := c.withDisk(ctx, func(e *entry) (*entry, error) {
		if e.file == nil {
			return nil, Errorf(Conflict, "%q has no file", e.name)
		}
		if err := r.check(e); err != nil {
			return nil, err
		}
		return c.readFile(ctx, e)
	})
	if err != nil {
		return nil, err
	}
	return e.describe(), nil
}

// forget never touches a file. A model that has one stays listed, and is read again when it is next needed.
func forget(ctx context.Context, c *Call, r *Precondition) (*none, error) {
	_, err := c.withDisk(ctx, func(*entry) (*entry, error) {
		return c.service.models.update(c.Subject, func(e *entry) error {
			e.content, e.onDisk, e.unsaved = nil, digest{}, false
			return r.check(e)
		})
	})
	if err == nil {
		c.service.opt.Log.Info("model deleted", "model", c.Subject)
	}
	return &none{}, err
}

// A File is a result that is not JSON, or need not be.
type File struct {
	Name  string
	Data  []byte
	Notes []string
}

// export gives the native JSON unless another format is named.
func export(ctx context.Context, c *Call, r *api.ExportRequest) (*File, error) {
	r.Format = cmp.Or(strings.ToLower(r.Format), "json")
	b := c.newBuffer(ctx)
	notes, err := c.Export(ctx, r, func(doc *format.Document, opt format.ExportOptions) ([]string, error) {
		return format.Export(b, doc, opt)
	})
	if err != nil {
		return nil, err
	}
	return &File{Name: c.Subject + "." + r.Format, Data: b.data, Notes: notes}, nil
}

// write makes a file of n, which is gzipped if its name says so.
func (c *Call) write(ctx context.Context, name, formatName string, n *model.Network) (*File, error) {
	b := c.newBuffer(ctx)
	w, finish := io.Writer(b), func() error { return nil }
	if strings.EqualFold(filepath.Ext(name), ".gz") {
		zip := gzip.NewWriter(b)
		w, finish = zip, zip.Close
	}
	notes, err := format.Write(w, formatName, n)
	if err = cmp.Or(err, finish()); err != nil {
		return nil, err
	}
	return &File{Name: name, Data: b.data, Notes: notes}, nil
}

// A SaveRequest writes a model to disk.
type SaveRequest struct {
	Precondition
	// File names a new file in the folder, which becomes the model's own. By default it
	// is the model's own file or, if there is none, the model's name with .yaml.
	File string `json:"file,omitempty"`
}

// A SaveResult says where a model went, and what the format could not hold.
type SaveResult struct {
	Summary
	Notes []string `json:"notes"`
}

func save(ctx context.Context, c *Call, r *SaveRequest) (*SaveResult, error) {
	if _, err := c.network(ctx); err != nil {
		return nil, err
	}
	var written *File
	e, err := c.withDisk(ctx, func(e *entry) (*entry, error) {
		if err := cmp.Or(r.check(e), Precondition{c.entry.revision}.check(e)); err != nil {
			return nil, err
		}
		target, expected, err := c.service.models.target(e, r.File)
		if err != nil {
			return nil, err
		}
		if written, err = c.write(ctx, target.name, cmp.Or(target.format, extension(target.name)), e.Network); err != nil {
			return nil, err
		}
		if err := target.write(written.Data, expected); err != nil {
			return nil, err
		}
		sum := sha256.Sum256(written.Data)
		return c.service.models.update(e.name, func(now *entry) error {
			now.file, now.onDisk, now.unsaved = target, sum, now.content != e.content
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	c.service.opt.Log.Info("model saved", "model", e.name, "file", e.file.name)
	return &SaveResult{e.summary(), orEmpty(written.Notes)}, nil
}

// target returns the file that a model is to be saved in, and what that should hold now.
func (st *store) target(e *entry, name string) (*file, digest, error) {
	if e.file != nil && (name == "" || name == e.file.name) {
		return e.file, e.onDisk, nil
	}
	if len(st.folders) == 0 {
		return nil, digest{}, Errorf(Forbidden, "no folder is served, so no new file can be made: export the model instead")
	}
	name = cmp.Or(name, e.name+".yaml")
	if err := cmp.Or(checkName(name), format.CheckWritable(name, "")); err != nil {
		return nil, digest{}, fmt.Errorf("saving %q: %w", e.name, err)
	}
	return &file{root: st.folders[0], name: name}, digest{}, nil
}
