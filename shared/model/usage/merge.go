package usage

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Period is how long samples gather in one sketch. Figures cover the current period and the one before,
// so that a weekly peak is always among them and an old one goes.
const Period = 7 * 24 * time.Hour

type periods struct{ earlier, current sketch }

func (p periods) series(latest int64) snapshot.Series {
	var both sketch
	both.merge(p.earlier)
	both.merge(p.current)
	series := both.figures(latest)
	series.Sketch, series.Earlier = p.current.encode(), p.earlier.encode()
	return series
}

// periodsOf reads a series that Validate has passed.
func periodsOf(series snapshot.Series) periods {
	earlier, _ := decode(series.Earlier)
	current, _ := decode(series.Sketch)
	return periods{earlier, current}
}

// Validate checks a record that came from outside.
func Validate(u snapshot.Usage) error {
	if len(u.Containers) > MaxContainers {
		return fmt.Errorf("it has more than %d containers", MaxContainers)
	}
	if u.To.Before(u.From) {
		return errors.New("its window ends before it begins")
	}
	for _, c := range u.Containers {
		for _, data := range [][]byte{c.CPU.Sketch, c.CPU.Earlier, c.Memory.Sketch, c.Memory.Earlier} {
			if _, err := decode(data); err != nil {
				return fmt.Errorf("container %.60q: %w", c.Name, err)
			}
		}
	}
	return nil
}

// Merge adds a batch to what is stored of its workload. A batch that brings nothing newer is a repeat,
// and changes nothing. One that has only figures and no sketches takes the stored record's place.
func Merge(stored, batch snapshot.Usage) snapshot.Usage {
	if !batch.To.After(stored.To) {
		return stored
	}
	if !hasSketches(stored) || !hasSketches(batch) || batch.From.Sub(stored.To) >= Period {
		return batch
	}
	if began := cmp.Or(stored.PeriodFrom, stored.From); batch.To.Sub(began) > Period {
		stored = rotate(stored)
		stored.From, stored.PeriodFrom = began, batch.From
	}
	return join(stored, batch)
}

func hasSketches(u snapshot.Usage) bool {
	return slices.ContainsFunc(u.Containers, func(c snapshot.ContainerUsage) bool {
		return len(c.Memory.Sketch)+len(c.Memory.Earlier) > 0
	})
}

// rotate ends the current period. A container with no sample in it goes.
func rotate(u snapshot.Usage) snapshot.Usage {
	containers := u.Containers
	u.Containers = nil
	for _, c := range containers {
		if len(c.Memory.Sketch) > 0 {
			c.CPU = periods{earlier: periodsOf(c.CPU).current}.series(c.CPU.Latest)
			c.Memory = periods{earlier: periodsOf(c.Memory).current}.series(c.Memory.Latest)
			u.Containers = append(u.Containers, c)
		}
	}
	return u
}

// join adds later's samples to the current period. A container that later lacks uses nothing now.
func join(earlier, later snapshot.Usage) snapshot.Usage {
	joined := later
	joined.From, joined.PeriodFrom = earlier.From, earlier.PeriodFrom
	joined.Containers = slices.Clone(later.Containers)
	for _, c := range earlier.Containers {
		i := slices.IndexFunc(joined.Containers, func(other snapshot.ContainerUsage) bool { return other.Name == c.Name })
		if i >= 0 {
			joined.Containers[i].CPU = joinSeries(c.CPU, joined.Containers[i].CPU)
			joined.Containers[i].Memory = joinSeries(c.Memory, joined.Containers[i].Memory)
		} else if len(joined.Containers) < MaxContainers {
			c.CPU.Latest, c.Memory.Latest = 0, 0
			joined.Containers = append(joined.Containers, c)
		}
	}
	slices.SortFunc(joined.Containers, func(a, b snapshot.ContainerUsage) int { return cmp.Compare(a.Name, b.Name) })
	return joined
}

func joinSeries(earlier, later snapshot.Series) snapshot.Series {
	p := periodsOf(earlier)
	p.current.merge(periodsOf(later).current)
	return p.series(later.Latest)
}
