package props

import "fmt"

// Replay runs one case of a property, and tells what happened in it. A case that
// cannot be run, or that shows a [Breach], is an error.
func Replay(p Property, c Case) (*Counterexample, error) {
	c, err := c.validate(p)
	if err != nil {
		return nil, err
	}
	x := &Counterexample{Property: p.Name, Case: c}
	o := p.run(c, &x.Trace)
	if o.Invalid != nil {
		return nil, fmt.Errorf("the case cannot be run: %w", o.Invalid)
	}
	if p.violation(o) == "" {
		return x, nil
	}
	if d := p.diagnose(c, o); d != nil {
		return nil, d
	}
	x.Violation = o.Err.Error()
	return x, nil
}
