{-# OPTIONS --safe #-}

module Everything where

import Peano.Addition
import Peano.Equality
import Peano.Order
