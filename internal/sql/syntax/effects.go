package syntax

// Effects are what a statement does, as far as its text tells.
type Effects struct {
	// Update is set unless the statement is there for its rows.
	Update bool
	// Job is set if it runs a job, and Writes if its result is the number of rows that the job wrote.
	Job, Writes bool
	// Lasting is set if it may change a table or the catalog, or cannot be understood.
	Lasting bool
	// Session is set if it is meant to leave something in its session.
	Session bool
	// Drops is set if it may take something from its session: only the name tells whether a dropped object is temporary.
	Drops bool
}

// Classify returns the effects of a statement's text.
func Classify(text string) Effects {
	statement, _ := Parse(text)
	return EffectsOf(statement)
}

// EffectsOf takes nil for a statement that does not parse.
func EffectsOf(statement Statement) Effects {
	switch s := statement.(type) {
	case *Query:
		return Effects{Job: true}
	case *Show, *Describe:
		return Effects{}
	case *Explain:
		return Effects{Job: s.Analyze, Lasting: s.Analyze && EffectsOf(s.Statement).Lasting}
	case *Set:
		return Effects{Update: s.Key != "", Session: s.Key != ""}
	case *Use, *Reset:
		return Effects{Update: true, Session: true}
	case *Insert:
		return Effects{Update: true, Lasting: true, Job: true, Writes: true}
	case *CreateTable:
		return Effects{Update: true, Lasting: true, Session: s.Temporary, Job: s.As != nil, Writes: s.As != nil}
	case *CreateView:
		return Effects{Update: true, Lasting: true, Session: s.Temporary}
	case *CreateFunction:
		return Effects{Update: true, Lasting: true, Session: s.Temporary}
	case *Drop:
		return Effects{Update: true, Lasting: true, Drops: true}
	}
	return Effects{Update: statement != nil, Lasting: true}
}
