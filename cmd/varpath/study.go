package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/figure"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/study"
)

// labFlags adds the flags that choose a budget, a reading and a store, and returns what opens that lab.
func labFlags(cmd *cobra.Command) func() (*study.Lab, error) {
	var options study.Options
	cmd.Flags().StringVar(&options.Budget, "budget", "", "smoke, standard or paper (default $VARPATH_BUDGET, or standard)")
	cmd.Flags().StringVar(&options.Reading, "reading", "",
		"how to fill the paper's gaps: log-noise, literal, dropout, snr, or another of figures/readings.csv (default "+
			"$VARPATH_READING, or log-noise)")
	cmd.Flags().StringVar(&options.Store, "store", "", "folder for networks and results (default $VARPATH_STORE, or in the cache)")
	writesInto(cmd, "store")
	_ = cmd.RegisterFlagCompletionFunc("budget",
		cobra.FixedCompletions([]string{"smoke", "standard", "paper"}, cobra.ShellCompDirectiveNoFileComp))
	return func() (*study.Lab, error) {
		if _, err := study.BudgetNamed(options.Budget); options.Budget != "" && err != nil {
			return nil, usageError{err}
		}
		if _, err := study.ReadingNamed(options.Reading); options.Reading != "" && err != nil {
			return nil, usageError{err}
		}
		return options.Open()
	}
}

// pieceFlags adds --task and --run, and returns what reads them. A flag that is left out gives every task,
// or the runs 1 to lastRun.
func pieceFlags(cmd *cobra.Command) func(lastRun int) ([]oracle.Task, []int, error) {
	name := cmd.Flags().String("task", "", "xsinx, sine, curve or cubic-step")
	run := cmd.Flags().Int("run", 0, "the run, from 1; it decides the seeds")
	_ = cmd.RegisterFlagCompletionFunc("task",
		cobra.FixedCompletions([]string{"xsinx", "sine", "curve", "cubic-step"}, cobra.ShellCompDirectiveNoFileComp))
	return func(lastRun int) (tasks []oracle.Task, runs []int, err error) {
		tasks = oracle.PaperTasks()
		if cmd.Flags().Changed("task") {
			task, err := oracle.Named(*name)
			if err != nil {
				return nil, nil, usageError{err}
			}
			if task.Law(task.Min).Dim() > 1 {
				return nil, nil, usageErrorf("the study needs a scalar response, and %s has a vector", task.Name)
			}
			tasks = []oracle.Task{task}
		}
		if cmd.Flags().Changed("run") {
			if *run < 1 {
				return nil, nil, usageErrorf("--run counts from 1, so there is no run %d", *run)
			}
			return tasks, []int{*run}, nil
		}
		for number := range lastRun {
			runs = append(runs, number+1)
		}
		return tasks, runs, nil
	}
}

func printCSV(cmd *cobra.Command, table chart.Table) error {
	text, err := table.CSV()
	if err == nil {
		_, err = cmd.OutOrStdout().Write(text)
	}
	return err
}

func newStudyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "study",
		Short: "Train and measure runs of the study",
		Long: `Train and measure runs of the study, and print their scores as CSV.

Without --task it does every task, and without --run every run of the budget. Each run of a task is
independent and resumes where it stopped, so the jobs of a cluster can fill one store, from which
"varpath figures" then draws.`,
		Example: `  varpath study --budget smoke --task sine --run 1
  varpath study --budget paper --task cubic-step --run 3 --store runs`,
		Args:    cobra.NoArgs,
		PreRunE: useBackend,
	}
	open, pieces := labFlags(cmd), pieceFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		lab, err := open()
		if err != nil {
			return err
		}
		tasks, runs, err := pieces(lab.Budget.Runs)
		if err != nil {
			return err
		}
		table := chart.Table{Header: []string{"dataset", "run", "solver", "rmse", "qice", "var_mse", "exact_var_mse", "budget"}}
		for _, task := range tasks {
			for _, run := range runs {
				sampled, err := lab.Piece(cmd.Context(), task, run, study.Sampled)
				if err != nil {
					return err
				}
				exact, err := lab.Piece(cmd.Context(), task, run, study.Exact)
				if err != nil {
					return err
				}
				for s, f := range sampled.Solvers {
					table.Rows = append(table.Rows, []any{task.Name, run, f.Solver, f.Scores.RMSE, f.Scores.CoverageQICE,
						f.Accounting.Learned, exact.Solvers[s].Accounting.Learned, lab.Budget.Label()})
				}
			}
		}
		return printCSV(cmd, table)
	}
	return cmd
}

func newFiguresCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "figures [NAME...]",
		Short: "Draw the study's figures and tables",
		Long: `Draw the named figures and tables, or all of them and a README.md that shows them.

Whatever is neither stored nor shipped is trained and measured first. A checkout ships everything
for the default budget and reading. Anything else trains for an hour or two on two cores, resumably.`,
		Example: `  varpath figures
  varpath figures figure1 table10 --budget smoke --out /tmp/figures
  varpath figures figure1 table10 --width 3.25 --font-size 8`,
		ValidArgs: figure.Names(),
		Args:      cobra.OnlyValidArgs,
		PreRunE:   useBackend,
	}
	open := labFlags(cmd)
	out := cmd.Flags().String("out", "", "folder to write to (default figures, or figures-BUDGET for another budget than standard;\n"+
		"a checkout's figures stand for the log-noise reading, so there another goes to figures-READING)")
	writesInto(cmd, "out", "README.md")
	var export figure.Export
	cmd.Flags().StringVar(&export.Figures, "figure-format", "", "export figures as pdf (the default), svg or png, into figures-export")
	cmd.Flags().StringVar(&export.Tables, "table-format", "", "export tables as tex (the default), md or csv")
	cmd.Flags().Float64Var(&export.Width, "width", 0, "export for a column this many inches wide (default 6.5)")
	cmd.Flags().Float64Var(&export.Height, "height", 0, "export figures no taller than this many inches (default 8)")
	cmd.Flags().Float64Var(&export.FontSize, "font-size", 0, "export with axis labels and tables in type of this many points (default 9)")
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		if err := export.Check(); err != nil {
			return usageError{err}
		}
		lab, err := open()
		if err != nil {
			return err
		}
		write, dir := figure.Write, cmp.Or(*out, figuresDir(lab.Budget))
		if export != (figure.Export{}) {
			write, dir = export.Write, cmp.Or(*out, "figures-export")
		}
		if err := write(cmd.Context(), lab, dir, names...); err != nil {
			return err
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), dir)
		return err
	}
	return cmd
}

func figuresDir(b study.Budget) string {
	root := study.Checkout()
	switch {
	case b.Name != study.Standard().Name:
		return "figures-" + b.Name
	case root != "" && b.Reading != study.LogNoise.Name:
		return filepath.Join(root, "figures-"+b.Reading)
	}
	return filepath.Join(root, "figures")
}

func newRetrainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "retrain",
		Short: "Train a shipped network again, and compare the two",
		Long: `Train a stored or shipped network again from its recorded settings, and print both networks' exact metrics as CSV.

It fails if an RMSE or CRPS differs by more than 2%, or a mean variance by more than 10%.
The stored network stays as it is. --run defaults to 1.`,
		Example: `  varpath retrain --task sine --run 1`,
		Args:    cobra.NoArgs,
		PreRunE: useBackend,
	}
	open, pieces := labFlags(cmd), pieceFlags(cmd)
	_ = cmd.MarkFlagRequired("task")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		lab, err := open()
		if err != nil {
			return err
		}
		tasks, runs, err := pieces(1)
		if err != nil {
			return err
		}
		result, err := lab.Retrain(cmd.Context(), tasks[0], runs[0])
		if err != nil {
			return err
		}
		table := chart.Table{Header: []string{"solver", "metric", "stored", "retrained", "tolerance", "agrees", "same_weights"}}
		for _, c := range result.Metrics {
			table.Rows = append(table.Rows, []any{c.Solver, c.Metric, c.Stored, c.Retrained, c.Tolerance, c.Agrees(), result.Identical})
		}
		if err := printCSV(cmd, table); err != nil {
			return err
		}
		if slices.ContainsFunc(result.Metrics, func(c study.Comparison) bool { return !c.Agrees() }) {
			return errors.New("the retrained network is outside the tolerance")
		}
		return nil
	}
	return cmd
}
