import numpy as np
from scipy.stats import multivariate_t

from pyannote_bicseg.models.gaussian import VARIANCE_FLOOR
from pyannote_bicseg.models.vectors import unit
from pyannote_bicseg.speakers.learned.calibration import HmmCalibration
from pyannote_bicseg.speakers.learned.network import SUBFRAMES
from pyannote_bicseg.speakers.learned.resegmentation import ClusterModels


def test_cluster_scores_equal_their_naive_twin(features):
    speech, labels, hmm = features.at(np.arange(100)), np.arange(100) // 60, HmmCalibration()
    cepstra = speech.cepstra[..., 1:].astype(float)
    expected = []
    for own in (labels == 0, labels == 1):
        weights = np.repeat(own + hmm.prior_mel_frames / 400, SUBFRAMES)
        frames = cepstra.reshape(400, -1)
        shape = np.cov(frames.T, aweights=weights, ddof=0)
        shape += VARIANCE_FLOOR * np.eye(len(shape))
        model = multivariate_t(np.average(frames, 0, weights), shape, df=hmm.degrees_of_freedom)
        cosines = speech.vectors @ unit(speech.vectors[own].sum(axis=0))
        cepstral = model.logpdf(cepstra).mean(axis=1)
        expected.append(hmm.vector_weight * cosines + hmm.cepstral_weight * cepstral)
    scores = ClusterModels.fit(speech, labels, hmm).scores(speech)
    np.testing.assert_allclose(scores[:, 0] - scores[:, 1], expected[0] - expected[1], atol=1e-3)
