// Comments to try, written for this page.
export const examples = {
  Friendly: {
    Hinglish: "bhai yeh gaana ekdum mast hai, thank you so much",
    Hindi: "बहुत सुंदर प्रस्तुति, आपका धन्यवाद",
    Tamil: "இந்தப் பாடல் மிகவும் அருமை, வாழ்த்துகள்",
    Malayalam: "നല്ല പാട്ട്, ഒരുപാട് ഇഷ്ടമായി",
    English: "What a lovely song, thanks for sharing it",
  },
  Rude: {
    Hinglish: "tu bilkul gadha hai yaar, stop this bakwas",
    Hindi: "चुप कर बेवकूफ, तू एकदम गधा है",
    Tamil: "போடா முட்டாள் நாயே, வாயை மூடு",
    Malayalam: "പോടാ പട്ടി, നീ ഒരു മണ്ടൻ ആണ്",
    English: "Shut up, you are such an idiot",
  },
};
