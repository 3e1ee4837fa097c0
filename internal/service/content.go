package service

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"math"
	"strings"
	"sync"

	"github.com/juncture/juncture"
	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/model"
)

// content is a checked model.
type content struct {
	format.Document
	warnings []string
	bytes    int64
	compiled func() (*juncture.Model, error) // of a network
}

func (s *Service) contentOf(n *model.Network, warnings []string) *content {
	m := &content{warnings: warnings, bytes: networkBytes(n)}
	m.Network, m.Name = n, n.Name
	m.compiled = sync.OnceValues(func() (*juncture.Model, error) {
		return juncture.Compile(context.Background(), n, s.treeOptions()) // linear in the model's size
	})
	return m
}

func (m *content) kind() string { return api.Kind(&m.Document) }

// parse reads a model of any kind. The file's name is for messages and, without a format, gives one.
func (c *Call) parse(ctx context.Context, name, formatName string, data []byte) (*content, error) {
	data, err := c.unpack(ctx, name, data)
	if err != nil {
		return nil, err
	}
	key := strings.TrimPrefix(cmp.Or(strings.ToLower(formatName), extension(name)), ".")
	leave, err := c.admitModel(ctx, name, key, data)
	if err != nil {
		return nil, err
	}
	defer leave()
	doc, err := withinReserve(ctx, c, true, func(room int64) (*format.Document, error) {
		const perEntry = 64 // while it is read
		opt := format.ReadOptions{Format: formatName, Tables: true, MaxImplied: int(min((room+perEntry-1)/perEntry, math.MaxInt32))}
		return format.ReadDocument(ctx, bytes.NewReader(data), name, opt)
	})
	switch {
	case err != nil:
		return nil, err
	case doc.Network != nil:
		return c.service.contentOf(doc.Network, doc.Warnings), nil
	case doc.MDP != nil:
		return processContent(doc), nil
	}
	return &content{Document: *doc, warnings: doc.Warnings, bytes: parsedSize * int64(len(data))}, nil
}

// isModel reports whether a file's extension is that of a model. A table may be an MDP, but seldom is.
func isModel(name string) bool {
	_, _, err := format.Read(strings.NewReader(""), name, "")
	return !errors.Is(err, format.ErrUnknown)
}

// networkBytes estimates what a network takes, with the engine's view of it.
func networkBytes(n *model.Network) int64 {
	const perCell, perVariable, perState = 16, 1024, 48
	bytes := perVariable*(len(n.Variables)+len(n.Factors)) + len(n.Comment)
	for i := range n.Variables {
		v := &n.Variables[i]
		bytes += perCell*(len(v.Table)+len(v.Function)*len(v.States)+len(v.Counts)) + len(v.Allowed) + len(v.Name) + len(v.Label) + len(v.Comment)
		for _, state := range v.States {
			bytes += perState + len(state)
		}
		for p := 0; v.NoisyMax != nil && p < len(v.Parents); p++ {
			bytes += perCell * len(v.NoisyMax.Effects[p]) * len(v.States)
		}
	}
	for _, factor := range n.Factors {
		bytes += perCell * len(factor.Values)
	}
	return int64(bytes)
}

func processContent(p *format.Document) *content {
	const perEntry = 20
	entries := len(p.MDP.First) + len(p.MDP.Action) + len(p.MDP.Next)
	if p.POMDP != nil {
		entries += len(p.POMDP.SeenRow) + len(p.POMDP.Seen)
	}
	return &content{Document: *p, warnings: p.Warnings, bytes: perEntry * int64(entries)}
}
