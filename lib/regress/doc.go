// Package regress fits a table and predicts the whole law of its targets.
//
// [ReadFile] or [FromColumns] gives a [Table], and [Fit] a [Model]. [Model.Predict] returns a [Law] for each row
// and target, with its mean, quantiles and density, and samples if asked. [Model.Evaluate] scores the laws against
// known targets, and [Model.CheckSolvers] says how far each solver's variances can be trusted.
//
// A score network alone learns a small table badly, so each target is fitted in three stages:
//
//  1. Four learners predict its mean, each also for the training rows that it held out.
//  2. Those held-out predictions are blended into the centre, scale and tails of a logistic law, the first guess.
//  3. Each training target becomes its normal score z under that guess, and a diffusion learns the law of z given
//     the inputs. Where the guess is right, z is N(0, 1) and nothing is left to learn.
//
// Whatever is skipped, filled in or recoded is sent as a notice to the context's listener: see package progress.
package regress
