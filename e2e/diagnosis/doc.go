// Package diagnosis holds the health bundle to its budget, as a real tokenizer counts it.
package diagnosis
