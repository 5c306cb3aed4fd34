// Package diagnosis holds the health bundle to its budget, and to naming the cause of made-up and real faults.
package diagnosis
