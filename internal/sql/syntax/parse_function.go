package syntax

// acceptSystem reads the SYSTEM of SYSTEM FUNCTION.
func (p *parser) acceptSystem() bool { return p.isPair("SYSTEM", "FUNCTION") && p.accept("SYSTEM") }

// createFunction reads what follows the function's name. A bundle runs alike whatever its language, so that is skipped.
func (p *parser) createFunction(f *CreateFunction) *CreateFunction {
	p.expect("AS")
	f.ExportPos = p.tok.pos
	f.Export = p.stringValue("the function's name in its bundle")
	if p.accept("LANGUAGE") {
		if p.is("USING") {
			p.expected("a language")
		}
		p.advance()
	}
	if !p.accept("USING") {
		p.expected("USING JAR and the name of a bundle")
	}
	p.expect("JAR")
	f.BundlePos = p.tok.pos
	if f.Bundle = p.stringValue("the name of a bundle"); p.is(",") {
		p.unsupported("more than one JAR")
	}
	return f
}
