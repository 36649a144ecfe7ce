// Package hadoop reads a Hadoop cluster's settings, and reaches its HDFS.
package hadoop

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"
)

// maxDepth bounds how deep files include each other, and how many variables are put into one value. Either may be a loop.
const maxDepth = 20

// ErrKerberos is the refusal of a secured cluster.
var ErrKerberos = errors.New("Hadoop's settings ask for Kerberos, which is not supported")

// Site is Hadoop's settings, by key.
type Site map[string]string

type siteFile struct {
	XMLName xml.Name    `xml:"configuration"`
	Entries []siteEntry `xml:",any"`
}

// siteEntry is a property, or an XInclude.
type siteEntry struct {
	XMLName xml.Name
	Name    string `xml:"name"`
	Value   string `xml:"value"`
	// These are a short form of the two above.
	ShortName  string `xml:"name,attr,omitempty"`
	ShortValue string `xml:"value,attr,omitempty"`

	Href     string    `xml:"href,attr,omitempty"`
	Fallback *struct{} `xml:"fallback"`
}

// Read adds the settings of a file, which override those that are there.
func (s Site) Read(path string) error { return s.read(path, 0) }

func (s Site) read(path string, depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("%s is included more than %d deep", path, maxDepth)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var file siteFile
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = charset.NewReaderLabel
	if err := decoder.Decode(&file); err != nil {
		return fmt.Errorf("cannot read %s: %w", path, err)
	}
	for _, entry := range file.Entries {
		switch entry.XMLName.Local {
		case "property":
			s[strings.TrimSpace(cmp.Or(entry.Name, entry.ShortName))] = strings.TrimSpace(cmp.Or(entry.Value, entry.ShortValue))
		case "include":
			included := entry.Href
			if !filepath.IsAbs(included) {
				included = filepath.Join(filepath.Dir(path), included)
			}
			if err := s.read(included, depth+1); err != nil && (entry.Fallback == nil || !errors.Is(err, fs.ErrNotExist)) {
				return fmt.Errorf("cannot follow an include of %s: %v", path, err) //nolint:errorlint // It is not this file that is missing.
			}
		}
	}
	return nil
}

var variable = regexp.MustCompile(`\$\{([^${}\s]+)\}`)

// Expand puts the values of other keys in the place of each ${KEY}. What is no key stays, as in Hadoop.
func (s Site) Expand() {
	given := maps.Clone(s)
	for key, value := range given {
		for left, before := maxDepth, ""; value != before; {
			before, value = value, variable.ReplaceAllStringFunc(value, func(whole string) string {
				other := given[whole[2:len(whole)-1]]
				if other == "" || left == 0 {
					return whole
				}
				left--
				return other
			})
		}
		s[key] = value
	}
}

// Or returns a key's value, or a default if that is empty.
func (s Site) Or(key, byDefault string) string { return cmp.Or(s[key], byDefault) }

// XML returns the text of a file with these settings.
func (s Site) XML() []byte {
	var file siteFile
	for _, key := range slices.Sorted(maps.Keys(s)) {
		file.Entries = append(file.Entries, siteEntry{XMLName: xml.Name{Local: "property"}, Name: key, Value: s[key]})
	}
	text, _ := xml.MarshalIndent(file, "", "  ") // Strings always encode.
	return text
}
