package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"go/format"
	"text/template"

	"github.com/flottdb/flott/internal/compute/sorter/model"
)

//go:embed sorter.go.tmpl
var sorterTemplate string

// TemplateManager turns layouts into the source of their kernels.
type TemplateManager struct{ template *template.Template }

// NewTemplateManager returns a manager of the one kernel template.
func NewTemplateManager() *TemplateManager {
	return &TemplateManager{template: template.Must(template.New("sorter.go.tmpl").Parse(sorterTemplate))}
}

// GeneratedCode returns a formatted Go file with a kernel for each model.
func (m *TemplateManager) GeneratedCode(models []model.SorterTemplateModel) ([]byte, error) {
	var code bytes.Buffer
	if err := m.template.Execute(&code, models); err != nil {
		return nil, err
	}
	formatted, err := format.Source(code.Bytes())
	if err != nil {
		return nil, fmt.Errorf("the template does not yield Go: %w", err)
	}
	return formatted, nil
}
