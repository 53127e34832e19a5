package complete

// labels returns the values of an enum, if a column of that type is being compared with what stands at p.
func (p place) labels() []candidate {
	var subject nodes // ends with the column
	switch {
	case p.before(1).Is("=", "<>", "!=", "<", "<=", ">", ">="):
		subject = p.level[:p.at-1]
	case p.opener.Is("in") && (p.at == 0 || p.before(1).Is(",")) && !p.level.isQuery():
		if subject = p.outside[:len(p.outside)-1]; subject.at(len(subject) - 1).Is("not") {
			subject = subject[:len(subject)-1]
		}
	default:
		return nil
	}
	name, alias := subject.at(len(subject)-1).Name(), ""
	if subject.at(len(subject) - 2).Is(".") {
		alias = subject.at(len(subject) - 3).Name()
	}
	for s := p.scope; s != nil; s = s.outer {
		for _, src := range s.sources {
			for _, column := range src.table.Columns {
				if column.Name == name && (alias == "" || alias == src.alias) {
					return p.index.labels[column.Type]
				}
			}
		}
	}
	return nil
}
