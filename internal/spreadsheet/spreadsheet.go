// Package spreadsheet keeps people's text from running as a formula when a CSV file is opened.
package spreadsheet

import (
	"regexp"
	"strings"
)

const formulaSigns = "=+-@＝＋－＠"

// A spreadsheet that splits on semicolons or tabs starts new cells and rows inside a quoted one.
var formulaStart = regexp.MustCompile(`(^|[;\t\r\n])([ "]*[=+\-@＝＋－＠])`)

// Text puts an apostrophe wherever a formula could start in a cell.
func Text(cell string) string {
	if !strings.ContainsAny(cell, formulaSigns) {
		return cell
	}
	return formulaStart.ReplaceAllString(cell, "$1'$2")
}
