; Every customer may start 20 jobs, there are at least 60 customers, and the cluster runs 1,000 jobs.
(declare-const customers Int)
(declare-const jobs Int)
(assert (>= customers 60))
(assert (= jobs (* 20 customers)))
(assert (<= jobs 1000))
