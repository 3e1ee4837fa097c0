package format

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/juncture/juncture/format/internal/uai"
	"github.com/juncture/juncture/model"
)

// readTriple reads a UAI diagram, whose other two files lie beside its tables.
func readTriple(path string, tables []byte) (*model.Network, []string, error) {
	kinds, err := beside(path, ".id")
	if err != nil {
		return nil, nil, err
	}
	order, err := beside(path, ".pvo")
	if err != nil {
		return nil, nil, err
	}
	return uai.ReadDiagram(uai.File{Name: path, Data: tables}, kinds, order)
}

// beside loads the file that has the name of path and another extension.
func beside(path, extension string) (uai.File, error) {
	stem := path
	if strings.EqualFold(filepath.Ext(stem), ".gz") {
		stem = stem[:len(stem)-len(".gz")]
	}
	stem = strings.TrimSuffix(stem, filepath.Ext(stem))
	for _, ending := range []string{extension, strings.ToUpper(extension), extension + ".gz"} {
		file, err := os.Open(stem + ending)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return uai.File{}, err
		}
		data, err := load(file)
		if err = errors.Join(err, file.Close()); err != nil {
			return uai.File{}, &model.SourceError{File: file.Name(), Err: err}
		}
		return uai.File{Name: file.Name(), Data: data}, nil
	}
	return uai.File{}, &model.SourceError{File: path, Err: fmt.Errorf("an influence diagram (ID) needs %s beside it", filepath.Base(stem)+extension)}
}
