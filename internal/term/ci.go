package term

import "strings"

// DisarmCI keeps text from giving commands to a CI runner that reads the log.
// GitHub Actions obeys ##[ anywhere in a line, and Azure Pipelines ##vso[. The
// escape is JSON's, so JSON keeps its value.
func DisarmCI(text string) string {
	if !strings.Contains(text, "##") {
		return text
	}
	return strings.NewReplacer("##[", `##\u005b`, "##vso[", `##vso\u005b`).Replace(text)
}
