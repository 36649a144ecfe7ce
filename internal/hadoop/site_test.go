package hadoop

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func readSite(t *testing.T, files map[string]string) (Site, error) {
	dir, site := t.TempDir(), Site{}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return site, site.Read(filepath.Join(dir, "site.xml"))
}

func property(name, value string) string {
	return fmt.Sprintf("<property><name>%s</name><value>%s</value><description>x</description></property>", name, value)
}

func configuration(entries ...string) string {
	return `<configuration xmlns:xi="http://www.w3.org/2001/XInclude">` + strings.Join(entries, "\r\n") + "</configuration>"
}

func TestSitesAsPeopleWriteThem(t *testing.T) {
	want := Site{"host": "café", "address": "café:8032"}
	plain := configuration(property("host", "café"), property("address", "${host}:8032"))
	for name, files := range map[string]map[string]string{
		"plain":       {"site.xml": plain},
		"with a mark": {"site.xml": "\ufeff<?xml version=\"1.0\"?>\r\n<?xml-stylesheet href=\"a.xsl\"?><!-- a -->" + plain},
		"Latin-1":     {"site.xml": `<?xml version="1.0" encoding="ISO-8859-1"?>` + strings.ReplaceAll(plain, "é", "\xe9")},
		"spaced":      {"site.xml": configuration(property(" host\n", "old"), property("host", "\n café "), property("address", "${host}:8032"))},
		"attributes":  {"site.xml": configuration(`<property name="host" value="café"/>`, property("address", "${host}:8032"))},
		"included":    {"site.xml": configuration(`<xi:include href="more.xml"/><xi:include href="none.xml"><xi:fallback/></xi:include>`), "more.xml": plain},
		"our own":     {"site.xml": string(want.XML())},
	} {
		site, err := readSite(t, files)
		if site.Expand(); err != nil || !maps.Equal(site, want) {
			t.Errorf("%s: got %v, %v", name, site, err)
		}
	}
}

func TestBadSites(t *testing.T) {
	for want, text := range map[string]string{
		"XML syntax error":         "<configuration><property>",
		"expected element type":    "<html/>",
		"cannot follow an include": configuration(`<xi:include href="none.xml"/>`),
		"more than 20 deep":        configuration(`<xi:include href="site.xml"/>`),
	} {
		if _, err := readSite(t, map[string]string{"site.xml": text}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}

func TestExpansionEnds(t *testing.T) {
	site := Site{"loop": "${loop}${loop}", "unknown": "${user.name}/a", "a": "${b}", "b": "${c}", "c": "d"}
	if site.Expand(); site["unknown"] != "${user.name}/a" || site["a"] != "d" || len(site["loop"]) > 1000 {
		t.Error("got", site)
	}
}
